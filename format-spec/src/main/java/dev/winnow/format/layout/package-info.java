/** How rows are spread over files and ordered in them. Imports only the value and filter seams. */
@NullMarked
package dev.winnow.format.layout;

import org.jspecify.annotations.NullMarked;
