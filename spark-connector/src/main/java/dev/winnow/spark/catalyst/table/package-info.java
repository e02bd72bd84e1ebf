/** What catalogs and path tables need from Catalyst: write plans, time travel and DDL's output. */
@NullMarked
package dev.winnow.spark.catalyst.table;

import org.jspecify.annotations.NullMarked;
