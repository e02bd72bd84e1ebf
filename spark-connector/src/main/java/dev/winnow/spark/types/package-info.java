/** Spark's types and schemas in Iceberg's terms, and back. Imports no other connector package. */
@NullMarked
package dev.winnow.spark.types;

import org.jspecify.annotations.NullMarked;
