/** What a caller asks of a scan, and what it gets back. Imports no other reader package. */
@NullMarked
package dev.winnow.reader.query;

import org.jspecify.annotations.NullMarked;
