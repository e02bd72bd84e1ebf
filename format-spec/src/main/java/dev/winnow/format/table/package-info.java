/**
 * The Iceberg table under a Winnow table: its versions, its properties and the atomic swap. Imports
 * {@code io}, {@code store} and {@code layout}.
 */
@NullMarked
package dev.winnow.format.table;

import org.jspecify.annotations.NullMarked;
