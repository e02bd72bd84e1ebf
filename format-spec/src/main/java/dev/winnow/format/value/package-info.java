/** The one definition of value order, equality and hash. Imports no other Winnow package. */
@NullMarked
package dev.winnow.format.value;

import org.jspecify.annotations.NullMarked;
