package dev.winnow.format.avro;

import dev.winnow.format.sidecar.ByteSink;

/** Writes Avro's two variable-length forms. */
public final class AvroOutput {
  private AvroOutput() {}

  public static void writeLong(ByteSink out, long value) {
    out.writeVarint(value << 1 ^ value >> 63);
  }

  public static void writeBytes(ByteSink out, byte[] bytes, int start, int length) {
    writeLong(out, length);
    out.write(bytes, start, length);
  }
}
