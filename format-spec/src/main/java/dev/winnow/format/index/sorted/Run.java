package dev.winnow.format.index.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.sidecar.Sidecar;
import dev.winnow.format.sidecar.SidecarBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/**
 * The entries of a sorted index for all rows of some data files, deleted or not. It never changes.
 *
 * @param types by field id, the type of each atomic field that it holds, and "" for each other
 * @param sources the data files, in the order in which their rows are numbered
 * @param parts the sorted files that hold the entries
 */
public record Run(Map<Integer, String> types, List<Source> sources, List<DataFile> parts) {
  private static final String PART = "run";
  private static final int HEAP_BYTES_A_SOURCE = 256;
  private static final int HEAP_BYTES_A_PART_FIELD = 600;

  /**
   * A data file of a run.
   *
   * @param declined whether it has no entries, because the key of one of its rows cannot be stored
   */
  public record Source(String location, int rows, boolean declined) {}

  /** A run that holds the fields of a schema. */
  public static Run of(Schema schema, List<Source> sources, List<DataFile> parts) {
    Map<Integer, String> types = new TreeMap<>();
    TypeUtil.indexById(schema.asStruct())
        .forEach(
            (id, field) ->
                types.put(id, field.type().isPrimitiveType() ? field.type().toString() : ""));
    return new Run(types, sources, parts);
  }

  /** Whether it has every field of a column, in that type or in one that widens to it. */
  public boolean holds(Term.Column column) {
    return holds(column.field());
  }

  private boolean holds(Types.NestedField field) {
    String stored = types.get(field.fieldId());
    Type type = field.type();
    if (stored == null || !type.isPrimitiveType()) {
      return stored != null
          && (!type.isNestedType() || type.asNestedType().fields().stream().allMatch(this::holds));
    }
    return stored.equals(type.toString())
        || TypeUtil.isPromotionAllowed(Types.fromPrimitiveString(stored), type.asPrimitiveType());
  }

  /** The run that the file at a location describes. It throws if that is missing or damaged. */
  public static Run read(Storage storage, String location) {
    try (Sidecar file = new Sidecar(storage, location, new StoredFile(location, 0, 0))) {
      Part part = file.part(PART);
      if (part == null) {
        throw new DamagedFileException(location, "it describes no run");
      }
      return file.decode(() -> part.head(Run::decode, Run::retainedBytes));
    }
  }

  private static Run decode(ByteSource head) {
    Map<Integer, String> types = new TreeMap<>();
    for (int left = head.readCount(); left > 0; left--) {
      types.put(head.readCount(), head.readString());
    }
    List<Source> sources = new ArrayList<>();
    for (int left = head.readCount(); left > 0; left--) {
      sources.add(new Source(head.readString(), head.readCount(), head.readCount() == 1));
    }
    List<DataFile> parts = new ArrayList<>();
    for (int left = head.readCount(); left > 0; left--) {
      parts.add(
          JsonUtil.parse(
              head.readString(),
              json -> (DataFile) ContentFileParser.fromJson(json, PartitionSpec.unpartitioned())));
    }
    return new Run(types, sources, parts);
  }

  public void write(Storage storage, String location) {
    PartBuilder part = new PartBuilder();
    ByteSink head = part.head();
    head.writeVarint(types.size());
    types.forEach(
        (id, type) -> {
          head.writeVarint(id);
          head.writeString(type);
        });
    head.writeVarint(sources.size());
    for (Source source : sources) {
      head.writeString(source.location());
      head.writeVarint(source.rows());
      head.writeVarint(source.declined() ? 1 : 0);
    }
    head.writeVarint(parts.size());
    parts.forEach(
        file -> head.writeString(ContentFileParser.toJson(file, PartitionSpec.unpartitioned())));
    SidecarBuilder file = new SidecarBuilder();
    file.add(PART, part);
    file.write(storage, location, new StoredFile(location, 0, 0));
  }

  private long retainedBytes() {
    return (long) HEAP_BYTES_A_SOURCE * sources.size()
        + (long) HEAP_BYTES_A_PART_FIELD * parts.size() * types.size();
  }
}
