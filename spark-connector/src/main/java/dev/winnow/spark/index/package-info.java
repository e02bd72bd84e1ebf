/** Declaring, building, dropping and listing a table's indexes. */
@NullMarked
package dev.winnow.spark.index;

import org.jspecify.annotations.NullMarked;
