/** The tables that describe a table, such as {@code t.files}, and the list of them. */
@NullMarked
package dev.winnow.spark.metadata;

import org.jspecify.annotations.NullMarked;
