/** The memory and the local disk that one writing task may use. Imports the format and batch. */
@NullMarked
package dev.winnow.writer.spill;

import org.jspecify.annotations.NullMarked;
