/**
 * What the writer and the reader of data files share: codecs, and the checksums and page tables
 * that Winnow adds to Parquet. Imports only layout.
 */
@NullMarked
package dev.winnow.format.parquet;

import org.jspecify.annotations.NullMarked;
