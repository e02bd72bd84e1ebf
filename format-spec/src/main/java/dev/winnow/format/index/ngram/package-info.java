/** The n-gram index: which zones hold each run of n characters of a text. */
@NullMarked
package dev.winnow.format.index.ngram;

import org.jspecify.annotations.NullMarked;
