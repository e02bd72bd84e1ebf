/**
 * What users declare about a table, turned into what is stored, and back. Imports {@code types}.
 */
@NullMarked
package dev.winnow.spark.ddl;

import org.jspecify.annotations.NullMarked;
