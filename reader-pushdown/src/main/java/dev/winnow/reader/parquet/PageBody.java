package dev.winnow.reader.parquet;

/** The uncompressed bytes of a page, or of its values. The array may be read a word past them. */
record PageBody(byte[] bytes, int start, int end) {
  /** Decoders load whole words, and so up to this far past the end. */
  static final int SLACK = Long.BYTES;

  PageBody from(int position) {
    return new PageBody(bytes, position, end);
  }
}
