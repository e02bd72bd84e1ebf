/** The bitmap index: the rows of each distinct value, which settle a leaf for every row. */
@NullMarked
package dev.winnow.format.index.bitmap;

import org.jspecify.annotations.NullMarked;
