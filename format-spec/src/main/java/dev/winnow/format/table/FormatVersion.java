package dev.winnow.format.table;

import java.util.Map;

/** The version of Winnow's own format, which a table names in a property. */
final class FormatVersion {
  static final String PROPERTY = "winnow.format-version";
  static final int CURRENT = 1;

  private FormatVersion() {}

  static void requireSupported(String location, Map<String, String> properties) {
    String version = properties.get(PROPERTY);
    if (version == null) {
      throw new UnsupportedOperationException(
          location
              + " is an Iceberg table but not a Winnow table; copy it into one with CREATE TABLE ... AS SELECT");
    }
    if (!version.equals(Integer.toString(CURRENT))) {
      throw new UnsupportedOperationException(
          "%s has %s %s, and this release knows only version %d; upgrade Winnow"
              .formatted(location, PROPERTY, version, CURRENT));
    }
  }
}
