/**
 * What the writer and the reader of data files share: codecs, and the checksums and page tables
 * that Winnow adds to Parquet. Imports only io.
 */
@NullMarked
package dev.winnow.format.parquet;

import org.jspecify.annotations.NullMarked;
