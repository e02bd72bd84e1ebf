package dev.winnow.writer.commit;

import dev.winnow.format.table.TableVersion;
import java.util.Map;

/** A step of an application, which a table takes once however often the step is run. */
public record Transaction(String application, long version) {
  private static final String PROPERTY_PREFIX = "winnow.transaction.";

  /** Whether the table holds this step or a later one. */
  public boolean isIn(TableVersion table) {
    String committed = table.metadata().properties().get(PROPERTY_PREFIX + application);
    return committed != null && Long.parseLong(committed) >= version;
  }

  Map<String, String> asProperty() {
    return Map.of(PROPERTY_PREFIX + application, Long.toString(version));
  }
}
