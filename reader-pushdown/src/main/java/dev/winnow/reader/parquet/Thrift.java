package dev.winnow.reader.parquet;

import java.io.IOException;
import java.io.InputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Reads Parquet's structures. Its own reader sets aside room for whatever count the bytes claim.
 */
final class Thrift {
  private Thrift() {}

  /** Fills a structure in which no list or string can be longer than some bytes. */
  static <T extends TBase<?, ?>> T read(T empty, InputStream bytes, long limit) throws IOException {
    try {
      empty.read(new TCompactProtocol(new TIOStreamTransport(bytes), limit, limit));
      return empty;
    } catch (TException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
