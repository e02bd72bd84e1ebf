/** The classes that users name in Spark's settings, which hand their work to the packages below. */
@NullMarked
package dev.winnow.spark;

import org.jspecify.annotations.NullMarked;
