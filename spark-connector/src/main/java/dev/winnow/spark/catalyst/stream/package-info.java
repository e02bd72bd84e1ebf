/**
 * The sink of Structured Streaming. Each micro-batch becomes an ordinary write, with all its checks
 * and options.
 */
@NullMarked
package dev.winnow.spark.catalyst.stream;

import org.jspecify.annotations.NullMarked;
