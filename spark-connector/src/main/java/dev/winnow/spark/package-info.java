/** The classes that users name in Spark's settings. Nothing else in the connector imports them. */
@NullMarked
package dev.winnow.spark;

import org.jspecify.annotations.NullMarked;
