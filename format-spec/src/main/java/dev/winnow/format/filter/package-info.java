/** Predicates on rows, and the answer to which rows match. Imports only value and vector. */
@NullMarked
package dev.winnow.format.filter;

import org.jspecify.annotations.NullMarked;
