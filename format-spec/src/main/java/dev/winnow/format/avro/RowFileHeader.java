package dev.winnow.format.avro;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.sidecar.ByteSink;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.util.UUIDUtil;

/** The header of a row file: Avro's own, with Winnow's entries among its metadata. */
public record RowFileHeader(RowSchema schema, BlockCodec codec, BlockTable blocks) {
  public static final int MARKER_BYTES = 16;

  private static final int VERSION = 1;

  /** Avro's magic, the number of entries, and the first of them up to its value of 8 bytes. */
  private static final byte[] START =
      "Obj\1\14\32winnow.header\20".getBytes(StandardCharsets.US_ASCII);

  private static final int FIXED_BYTES = START.length + 2 * Integer.BYTES;

  /** Far above any real header; it keeps a damaged length from exhausting the heap. */
  private static final int MAX_BYTES = 64 << 20;

  private static final String AVRO_SCHEMA = "avro.schema";
  private static final String CODEC = "avro.codec";
  private static final String SCHEMA = "iceberg.schema";
  private static final String NAME = "winnow.name";
  private static final String BLOCKS = "winnow.blocks";

  /** A whole header. It ends with the sync marker, which must follow each block too. */
  public static byte[] encode(
      String dataFileName, Schema schema, BlockCodec codec, List<BlockTable.Entry> blocks) {
    ByteSink out = new ByteSink();
    out.write(START, 0, START.length);
    out.writeInt(VERSION);
    out.writeInt(0);
    write(out, NAME, utf8(dataFileName));
    write(out, CODEC, utf8(codec.name().toLowerCase(Locale.ROOT)));
    write(out, AVRO_SCHEMA, utf8(RowSchema.avroJson(schema)));
    write(out, SCHEMA, utf8(SchemaParser.toJson(schema)));
    write(out, BLOCKS, BlockTable.encode(blocks));
    AvroOutput.writeLong(out, 0);
    // Readers that split a file search for the marker, so no stored value may foresee it.
    out.write(UUIDUtil.convert(UUID.nameUUIDFromBytes(utf8(dataFileName))), 0, MARKER_BYTES);
    byte[] header = out.toByteArray();
    int checked = header.length - Integer.BYTES;
    LittleEndian.putInt(header, FIXED_BYTES - Integer.BYTES, header.length);
    LittleEndian.putInt(header, checked, BlockTable.checksumOf(header, 0, checked));
    return header;
  }

  /** Reads the header at a location, which must hold the rows of this very data file. */
  public static RowFileHeader read(RandomInput input, String location, StoredFile dataFile) {
    byte[] header = readChecked(input, location);
    Map<String, byte[]> entries = new HashMap<>();
    AvroInput source = new AvroInput(header, FIXED_BYTES);
    while (source.position() < header.length - MARKER_BYTES - 1) {
      entries.put(new String(source.readBytes(), StandardCharsets.UTF_8), source.readBytes());
    }
    BlockTable blocks = new BlockTable(Objects.requireNonNull(entries.get(BLOCKS)), header.length);
    String name = text(entries, NAME);
    if (!name.equals(dataFile.name()) || blocks.firstRow(blocks.count()) != dataFile.rowCount()) {
      throw new DamagedFileException(location, "it holds the rows of another file, " + name);
    }
    return new RowFileHeader(
        RowSchema.parse(text(entries, SCHEMA)),
        BlockCodec.valueOf(text(entries, CODEC).toUpperCase(Locale.ROOT)),
        blocks);
  }

  private static byte[] readChecked(RandomInput input, String location) {
    byte[] fixed = input.read(0, FIXED_BYTES);
    int length = LittleEndian.getInt(fixed, FIXED_BYTES - Integer.BYTES);
    if (!Arrays.equals(fixed, 0, START.length, START, 0, START.length)
        || length < FIXED_BYTES + MARKER_BYTES
        || length > MAX_BYTES) {
      throw new DamagedFileException(location, "it does not start like a Winnow row file");
    }
    int version = LittleEndian.getInt(fixed, START.length);
    if (version != VERSION) {
      throw new DamagedFileException(
          location,
          "it says it has row file version %d, and this release of Winnow reads version %d"
              .formatted(version, VERSION));
    }
    byte[] header = input.read(0, length);
    int checked = length - Integer.BYTES;
    if (BlockTable.checksumOf(header, 0, checked) != LittleEndian.getInt(header, checked)) {
      throw new DamagedFileException(location, "its header fails its checksum");
    }
    return header;
  }

  private static void write(ByteSink out, String key, byte[] value) {
    AvroOutput.writeBytes(out, utf8(key), 0, key.length());
    AvroOutput.writeBytes(out, value, 0, value.length);
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static String text(Map<String, byte[]> entries, String key) {
    return new String(Objects.requireNonNull(entries.get(key)), StandardCharsets.UTF_8);
  }
}
