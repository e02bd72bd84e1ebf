/** Programs that use Winnow as an application would: through Spark's public API and the bundle. */
@NullMarked
package dev.winnow.examples;

import org.jspecify.annotations.NullMarked;
