package dev.winnow.format.key;

import dev.winnow.format.filter.Term;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The columns whose values no two live rows of a table share, and the rules for rows that would.
 *
 * @param columns in the order of declaration; never null in any row
 * @param sequence among rows of one key, the greatest value in this column wins
 * @param tombstoneRetention for how long a deleted key keeps older rows out
 */
public record PrimaryKey(
    List<Term.Column> columns,
    Term.@Nullable Column sequence,
    OnConflict onConflict,
    Duration tombstoneRetention)
    implements Serializable {
  public static final String COLUMNS = "winnow.primary-key";
  public static final String SEQUENCE = "winnow.sequence-column";
  public static final String ON_CONFLICT = "winnow.on-conflict";
  public static final String TOMBSTONE_RETENTION = "winnow.tombstone-retention";

  private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

  /** Null if the table has no key, or the schema is from before the table was replaced. */
  public static @Nullable PrimaryKey of(Schema schema, Map<String, String> properties) {
    List<Term.Column> columns = fields(schema, properties.get(COLUMNS));
    if (columns.isEmpty()) {
      return null;
    }
    List<Term.Column> sequence = fields(schema, properties.get(SEQUENCE));
    String rule = properties.getOrDefault(ON_CONFLICT, sequence.isEmpty() ? "error" : "update");
    String retention = properties.get(TOMBSTONE_RETENTION);
    return new PrimaryKey(
        columns,
        sequence.isEmpty() ? null : sequence.get(0),
        OnConflict.valueOf(rule.toUpperCase(Locale.ROOT)),
        retention == null ? DEFAULT_RETENTION : Duration.ofSeconds(Long.parseLong(retention)));
  }

  /** The value of a property that lists columns. */
  public static String format(List<Term.Column> columns) {
    return columns.stream()
        .map(column -> Integer.toString(column.fieldId()))
        .collect(Collectors.joining(","));
  }

  private static List<Term.Column> fields(Schema schema, @Nullable String ids) {
    if (ids == null || ids.isEmpty()) {
      return List.of();
    }
    List<Integer> fields = Arrays.stream(ids.split(",", -1)).map(Integer::valueOf).toList();
    return fields.stream().anyMatch(id -> schema.findField(id) == null)
        ? List.of()
        : fields.stream().map(id -> Term.Column.of(schema, id)).toList();
  }

  /** The key's columns, then the sequence column if there is one. */
  public List<Term.Column> columnsAndSequence() {
    return Stream.concat(columns.stream(), Stream.ofNullable(sequence)).toList();
  }

  public PrimaryKey with(OnConflict rule) {
    return new PrimaryKey(columns, sequence, rule, tombstoneRetention);
  }
}
