package dev.winnow.writer.scan;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.Vector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Draws a table: its types, layout, indexes, rows and deletes. Column 1 numbers the rows. */
final class RandomTables {
  private static final List<String> TYPES =
      List.of(
          "boolean;int;long;float;double;date;timestamptz;string;string;binary;decimal(9,2);decimal(38,10)"
              .split(";"));

  private final Random random;
  private final List<Term.Column> columns = new ArrayList<>();
  private final Schema schema;

  private RandomTables(Random random) {
    this.random = random;
    columns.add(new Term.Column(Types.NestedField.required(1, "id", Types.LongType.get())));
    for (int id = 2; id <= 5; id++) {
      Type type = Types.fromPrimitiveString(pick(TYPES));
      columns.add(new Term.Column(Types.NestedField.optional(id, "c" + id, type)));
    }
    schema = new Schema(columns.stream().map(Term.Column::field).toList());
  }

  static ModelTable draw(Path folder, Random random, boolean isRemote) {
    RandomTables tables = new RandomTables(random);
    ModelTable table =
        new ModelTable(
            folder,
            new TableDefinition(tables.schema, tables.spec(), tables.layout(), tables.properties()),
            isRemote);
    RandomVectors vectors = new RandomVectors(random.nextLong());
    int largest = Integer.getInteger("winnow.scan.rows", random.nextInt(12) == 0 ? 12_000 : 400);
    long next = 0;
    for (int batch = random.nextInt(4); batch >= 0; batch--) {
      int size = 1 + random.nextInt(largest);
      List<Vector> values = new ArrayList<>(vectors.columns(tables.schema, size));
      values.set(0, new LongVector(size, null, LongStream.range(next, next + size).toArray()));
      next += size;
      table.append(values);
      if (random.nextInt(4) == 0) {
        RandomFilters.Drawn doomed = new RandomFilters(table, random).allOf(2);
        table.delete(doomed.filter(), doomed.model());
      }
    }
    return table;
  }

  private PartitionSpec spec() {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    Term.Column column = pick(columns);
    if (random.nextInt(3) > 0 || SortableDouble.holds(column.type())) {
      return spec.build();
    }
    return switch (column.type().typeId()) {
      case BOOLEAN -> spec.identity(column.name()).build();
      case STRING ->
          (random.nextBoolean() ? spec.truncate(column.name(), 1) : spec.bucket(column.name(), 3))
              .build();
      default -> spec.bucket(column.name(), 3).build();
    };
  }

  private Layout layout() {
    return new Layout(
        0,
        some().stream().filter(column -> !SortableDouble.holds(column.type())).toList(),
        1 + random.nextInt(4),
        some().stream().map(column -> new SortColumn(column, random.nextBoolean())).toList(),
        some(),
        pick(List.of(8, 32, 100, 1024)),
        pick(List.of(Orientation.COLUMN, Orientation.COLUMN, Orientation.ROW, Orientation.HYBRID)));
  }

  private Map<String, String> properties() {
    Map<Integer, TableSettings.Mode> bitmaps = new HashMap<>();
    Map<Integer, TableSettings.Mode> dictionaries = new HashMap<>();
    List<IndexDefinition> indexes = new ArrayList<>();
    for (Term.Column column : columns) {
      bitmaps.put(column.fieldId(), pick(List.of(TableSettings.Mode.values())));
      dictionaries.put(column.fieldId(), pick(List.of(TableSettings.Mode.values())));
      boolean isText = column.type().typeId() == Type.TypeID.STRING && random.nextBoolean();
      String kind =
          pick(isText ? List.of("token", "ngram") : List.of("minmax", "set", "bloom_filter"));
      if (random.nextBoolean()) {
        Map<String, String> options = Map.of("granularity", pick(List.of("1", "3")));
        indexes.add(
            new IndexDefinition(
                column.name() + "_index",
                kind,
                options,
                List.of(StoredTerm.column(column.fieldId())),
                List.of()));
      }
    }
    for (int left = random.nextInt(-2, 4); left > 0; left--) {
      indexes.add(sortedIndex("sorted" + left));
    }
    return Map.of(
        TableSettings.BITMAP_COLUMNS, TableSettings.formatModes(bitmaps),
        TableSettings.DICTIONARY_COLUMNS, TableSettings.formatModes(dictionaries),
        TableSettings.TARGET_FILE_SIZE, pick(List.of("30000", "100000000")),
        IndexDefinition.PROPERTY, IndexDefinition.format(indexes));
  }

  private IndexDefinition sortedIndex(String name) {
    return new IndexDefinition(
        name,
        SortedOptions.KIND,
        random.nextInt(4) == 0 ? Map.of("hash_partitions", "3") : Map.of(),
        Stream.concat(Stream.of(pick(columns)), some().stream())
            .distinct()
            .map(column -> StoredTerm.column(column.fieldId()))
            .map(term -> random.nextBoolean() ? term : term.reversed())
            .toList(),
        (random.nextBoolean() ? columns : some()).stream().map(Term.Column::fieldId).toList());
  }

  private List<Term.Column> some() {
    List<Term.Column> shuffled = new ArrayList<>(columns);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, random.nextInt(3));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
