/**
 * Generated columns as a table keeps them, and what a filter implies about them. Imports index,
 * filter and table.
 */
@NullMarked
package dev.winnow.format.generated;

import org.jspecify.annotations.NullMarked;
