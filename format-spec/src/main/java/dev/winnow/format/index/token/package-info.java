/** The token index: which zones hold each word of a text. */
@NullMarked
package dev.winnow.format.index.token;

import org.jspecify.annotations.NullMarked;
