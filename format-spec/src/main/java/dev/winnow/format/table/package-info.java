/**
 * The Iceberg table under a Winnow table: its versions, its properties and the atomic swap. Imports
 * io, store, layout and key.
 */
@NullMarked
package dev.winnow.format.table;

import org.jspecify.annotations.NullMarked;
