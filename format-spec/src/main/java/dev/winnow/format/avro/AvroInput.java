package dev.winnow.format.avro;

import java.util.Arrays;
import java.util.List;

/** A position in Avro's binary encoding. The bytes have passed their checksum. */
public final class AvroInput {
  private final byte[] bytes;
  private int position;

  public AvroInput(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public void seek(int target) {
    position = target;
  }

  /** Steps over some bytes, and returns where they start. */
  public int take(int length) {
    position += length;
    return position - length;
  }

  /** Reads the branch of a union, where the field has one. */
  public boolean readIsNull(AvroField field) {
    return field.isUnion() && bytes[position++] == 0;
  }

  public long readLong() {
    long zigzag = 0;
    int at = position;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      zigzag |= (next & 0x7fL) << shift;
      if (next >= 0) {
        position = at;
        return zigzag >>> 1 ^ -(zigzag & 1);
      }
    }
  }

  public int readLength() {
    return (int) readLong();
  }

  public byte[] readBytes() {
    int start = take(readLength());
    return Arrays.copyOfRange(bytes, start, position);
  }

  /** Steps over one value. */
  public void skip(AvroField field) {
    if (readIsNull(field)) {
      return;
    }
    AvroField.Encoding encoding = field.encoding();
    if (encoding == AvroField.Encoding.VARINT) {
      readLong();
    } else if (encoding == AvroField.Encoding.BYTES) {
      take(readLength());
    } else if (encoding == AvroField.Encoding.RECORD || encoding == AvroField.Encoding.ARRAY) {
      skipChildren(field);
    } else {
      position += field.width();
    }
  }

  private void skipChildren(AvroField field) {
    List<AvroField> children = field.children();
    if (field.encoding() == AvroField.Encoding.RECORD) {
      for (int i = 0; i < children.size(); i++) {
        skip(children.get(i));
      }
      return;
    }
    for (int count = readLength(); count > 0; count = readLength()) {
      for (int i = 0; i < count; i++) {
        skip(children.get(0));
      }
    }
  }
}
