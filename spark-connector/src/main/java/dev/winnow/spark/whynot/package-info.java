/**
 * Why a filter pruned nothing, and what would make it prune. Only the profile procedure comes here.
 */
@NullMarked
package dev.winnow.spark.whynot;

import org.jspecify.annotations.NullMarked;
