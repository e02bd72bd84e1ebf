package dev.winnow.format.table;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.NamedGzip;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** The bytes of one version's metadata. They never pass through a string, which is slower. */
final class MetadataFile {
  static final String GZIP = ".gz.metadata.json";

  /** Written by Iceberg once a user has turned compression off. */
  static final String PLAIN = ".metadata.json";

  private MetadataFile() {}

  static byte[] encode(String location, TableMetadata metadata) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    try (JsonGenerator generator = JsonUtil.factory().createGenerator(json)) {
      TableMetadataParser.toJson(metadata, generator);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return NamedGzip.compress(location, json.toByteArray());
  }

  static TableMetadata decode(String location, byte[] stored) {
    byte[] json = location.endsWith(GZIP) ? NamedGzip.expand(location, stored) : stored;
    try {
      return TableMetadataParser.fromJson(location, JsonUtil.mapper().readTree(json));
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(location, "it is not table metadata: " + e.getMessage(), e);
    }
  }
}
