/**
 * Plans a scan and cuts it into splits that run anywhere. The way in to every other reader package.
 */
@NullMarked
package dev.winnow.reader;

import org.jspecify.annotations.NullMarked;
