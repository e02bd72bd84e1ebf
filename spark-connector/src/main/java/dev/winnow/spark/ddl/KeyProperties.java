package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.OnConflict;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.types.FieldPath;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The rules that tie a primary key, and the properties that go with it, to a table. */
final class KeyProperties {
  static final List<Property> DEPENDENT =
      List.of(Property.ON_CONFLICT, Property.SEQUENCE_COLUMN, Property.TOMBSTONE_RETENTION);

  private static final Pattern DURATION =
      Pattern.compile(
          "(?:interval\\s+)?(\\d{1,9})\\s*(?:([dhmsw])|(day|hour|min(?:ute)?|sec(?:ond)?|week)s?)");
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS);

  private KeyProperties() {}

  static String onConflict(String word) {
    if (Arrays.stream(OnConflict.values()).map(Object::toString).noneMatch(word::equals)) {
      throw Property.ON_CONFLICT.mistake(
          "'%s' is not a choice; use 'error', 'update' or 'ignore'", word);
    }
    return word;
  }

  static Duration retention(String word) {
    Matcher parts = DURATION.matcher(word.equals("0") ? "0s" : word);
    if (!parts.matches()) {
      throw Property.TOMBSTONE_RETENTION.mistake(
          "'%s' is not a length of time; give a whole number and a unit, such as '7 days' or '12 hours'",
          word);
    }
    long count = Long.parseLong(parts.group(1));
    return switch (Objects.requireNonNullElse(parts.group(2), parts.group(3)).charAt(0)) {
      case 'w' -> Duration.ofDays(7 * count);
      case 'd' -> Duration.ofDays(count);
      case 'h' -> Duration.ofHours(count);
      case 'm' -> Duration.ofMinutes(count);
      default -> Duration.ofSeconds(count);
    };
  }

  /** In the largest unit that gives a whole number. */
  static String text(Duration duration) {
    ChronoUnit unit =
        UNITS.stream()
            .filter(each -> duration.toSeconds() % each.getDuration().toSeconds() == 0)
            .findFirst()
            .orElseThrow();
    long count = duration.dividedBy(unit.getDuration());
    String name = unit.name().toLowerCase(Locale.ROOT);
    return count + " " + (count == 1 ? name.substring(0, name.length() - 1) : name);
  }

  /** The schema in which these columns, and the structs around them, are NOT NULL. */
  static Schema withRequired(Schema schema, List<Term.Column> columns) {
    Set<Integer> ids = new HashSet<>();
    columns.forEach(column -> ids.addAll(FieldPath.ids(schema, column.fieldId())));
    return new Schema(withRequired(schema.asStruct(), ids).fields());
  }

  private static Types.StructType withRequired(Types.StructType struct, Set<Integer> ids) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Types.NestedField field : struct.fields()) {
      Type type =
          field.type().isStructType()
              ? withRequired(field.type().asStructType(), ids)
              : field.type();
      fields.add(
          ids.contains(field.fieldId())
              ? Types.NestedField.from(field).ofType(type).asRequired().build()
              : field);
    }
    return Types.StructType.of(fields);
  }

  /** Refuses stored properties that do not go together, or not with the schema. */
  static void check(Schema schema, Map<String, String> stored) {
    PrimaryKey key = PrimaryKey.of(schema, stored);
    if (key == null) {
      for (Property property : DEPENDENT) {
        if (!stored.getOrDefault(PropertyText.STORED_NAMES.get(property), "").isEmpty()) {
          throw property.mistake(
              "the table has no primary key; declare one with primary_key, or leave %s out",
              property);
        }
      }
      return;
    }
    if (key.columns().contains(key.sequence())) {
      throw Property.SEQUENCE_COLUMN.mistake(
          "it is part of the primary key, so it is equal in all rows of a key; name another column");
    }
    for (Term.Column column : key.columnsAndSequence()) {
      if (FieldPath.ids(schema, column.fieldId()).stream()
          .anyMatch(id -> schema.findField(id).isOptional())) {
        throw (key.columns().contains(column) ? Property.PRIMARY_KEY : Property.SEQUENCE_COLUMN)
            .mistake("column \"%s\" must be, and stay, NOT NULL", column.name());
      }
    }
  }

  /** Refuses a change of the primary key, which is given as its stored value. */
  static void requireUnchanged(TableVersion table, String stored) {
    String present = table.metadata().properties().getOrDefault(PrimaryKey.COLUMNS, "");
    if (!stored.equals(present)) {
      throw Property.fixedPrimaryKey();
    }
  }

  /** The PRIMARY KEY clause that is only recorded, if there is one. */
  static Optional<String> unenforcedClause(TableVersion table) {
    PrimaryKey recorded =
        PrimaryKey.of(
            table.schema(),
            Map.of(
                PrimaryKey.COLUMNS,
                table.metadata().properties().getOrDefault(TableDeclaration.UNENFORCED_KEY, "")));
    return Optional.ofNullable(recorded)
        .map(
            key ->
                "PRIMARY KEY ("
                    + PropertyText.columns(table.schema(), key.columns())
                    + ") NOT ENFORCED");
  }
}
