/** Groups and aggregates inside a scan, from indexes where they suffice. Imports rows. */
@NullMarked
package dev.winnow.reader.aggregate;

import org.jspecify.annotations.NullMarked;
