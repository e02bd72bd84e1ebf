/**
 * Generated columns in Catalyst: their expressions under the recorded settings, and the rules that
 * let a statement leave them out.
 */
@NullMarked
package dev.winnow.spark.catalyst.generated;

import org.jspecify.annotations.NullMarked;
