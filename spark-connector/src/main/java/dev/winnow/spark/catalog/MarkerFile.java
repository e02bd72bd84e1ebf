package dev.winnow.spark.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.winnow.format.io.DamagedFileException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * The small files of a warehouse: a JSON object whose one member is followed by a checksum of it
 * and of the name that the file belongs to. One that was written by hand may lack the checksum.
 */
final class MarkerFile {
  private static final String CHECKSUM = "checksum";
  private static final String LOCATION = "location";
  private static final String PROPERTIES = "properties";
  private static final Pattern BARE_LOCATION = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*:)?/.+");

  private MarkerFile() {}

  static byte[] ofLocation(String file, String location) {
    return encode(file, LOCATION, JsonUtil.mapper().valueToTree(location));
  }

  static String location(String file, byte[] stored) {
    String text = new String(stored, StandardCharsets.UTF_8);
    return BARE_LOCATION.matcher(text).matches() ? text : decode(file, LOCATION, stored).asText();
  }

  static byte[] ofProperties(String file, Map<String, String> properties) {
    return encode(file, PROPERTIES, JsonUtil.mapper().valueToTree(properties));
  }

  static Map<String, String> properties(String file, byte[] stored) {
    Map<String, String> properties = new HashMap<>();
    decode(file, PROPERTIES, stored)
        .properties()
        .forEach(each -> properties.put(each.getKey(), each.getValue().asText()));
    return properties;
  }

  private static byte[] encode(String file, String member, JsonNode value) {
    ObjectNode json = JsonUtil.mapper().createObjectNode();
    json.set(member, value);
    // The line feed keeps a file whose first byte is damaged from passing as a bare location.
    return (json.put(CHECKSUM, checksum(file, value)) + "\n").getBytes(StandardCharsets.UTF_8);
  }

  private static JsonNode decode(String file, String member, byte[] stored) {
    JsonNode json;
    try {
      json = JsonUtil.mapper().readTree(stored);
    } catch (IOException e) {
      throw damaged(file, e);
    }
    JsonNode value = json.get(member);
    if (value == null
        || (json.has(CHECKSUM) && json.get(CHECKSUM).asLong() != checksum(file, value))) {
      throw damaged(file, null);
    }
    return value;
  }

  /** Only the file's own name counts, so that a warehouse of links can be moved. */
  private static long checksum(String file, JsonNode value) {
    CRC32C checksum = new CRC32C();
    checksum.update(
        (file.substring(file.lastIndexOf('/') + 1) + value).getBytes(StandardCharsets.UTF_8));
    return checksum.getValue();
  }

  private static DamagedFileException damaged(String file, @Nullable Exception cause) {
    return new DamagedFileException(
        file,
        "it is not what was written there. Delete it, then give the table its name again with CREATE TABLE ... LOCATION, or the namespace its properties with ALTER NAMESPACE",
        cause);
  }
}
