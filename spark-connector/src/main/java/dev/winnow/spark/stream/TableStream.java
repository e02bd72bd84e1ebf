package dev.winnow.spark.stream;

import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.stream.AppendLog;
import dev.winnow.reader.stream.BatchLimit;
import dev.winnow.reader.stream.StreamPosition;
import dev.winnow.spark.scan.SplitBatch;
import dev.winnow.spark.scan.WinnowScan;
import java.nio.charset.StandardCharsets;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table's rows, and then those that are appended to it, in micro-batches. */
public final class TableStream implements MicroBatchStream, SupportsTriggerAvailableNow {
  private final StoredTable table;
  private final WinnowScan scan;
  private final StreamOptions options;
  private final String checkpoint;

  /** Under Trigger.AvailableNow, the snapshot after which the stream stops. */
  private @Nullable TableVersion frozen;

  private static final class Position extends Offset {
    private final StreamPosition at;

    Position(StreamPosition at) {
      this.at = at;
    }

    @Override
    public String json() {
      return at.toJson();
    }
  }

  /** A stream of the columns that a scan of the whole table returns. */
  public TableStream(
      StoredTable table, WinnowScan scan, CaseInsensitiveStringMap options, String checkpoint) {
    if (scan.version().isPast()) {
      throw new IllegalArgumentException(
          "A stream cannot travel in time; say where it starts with the option startingVersion");
    }
    this.table = table;
    this.scan = scan;
    this.options = StreamOptions.of(options);
    this.checkpoint = checkpoint;
  }

  /** Spark asks again when it repeats the first batch, by when "latest" may mean something else. */
  @Override
  public Offset initialOffset() {
    String location = checkpoint + "/initial-offset.json";
    FileStore files = FileStore.of(table.storage(), location);
    byte[] stored = files.read(location);
    if (stored != null && stored.length > 0) {
      return deserializeOffset(new String(stored, StandardCharsets.UTF_8));
    }
    Position start = new Position(options.start(table.current()));
    files.overwrite(location, start.json().getBytes(StandardCharsets.UTF_8));
    return start;
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    frozen = table.current();
  }

  /** Only tells a limited batch from Trigger.Once's; the options say what the limits are. */
  @Override
  public ReadLimit getDefaultReadLimit() {
    return ReadLimit.maxFiles((int) Math.min(Integer.MAX_VALUE, options.limit().files()));
  }

  @Override
  public @Nullable Offset latestOffset(Offset start, ReadLimit limit) {
    StreamPosition from = at(start);
    StreamPosition to =
        log(frozen != null ? frozen : table.current())
            .next(from, limit instanceof ReadAllAvailable ? BatchLimit.NONE : options.limit());
    return to.equals(from) ? null : new Position(to);
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark gives a source with limits its start");
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    int parallelism = SparkSession.active().sparkContext().defaultParallelism();
    return SplitBatch.partitions(
        log(table.current()).scans(at(start), at(end), scan.query().columns()).stream()
            .flatMap(plan -> plan.splits(parallelism).stream())
            .toList());
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return SplitBatch.streamReaders(scan);
  }

  @Override
  public Offset deserializeOffset(String json) {
    return new Position(StreamPosition.fromJson(json));
  }

  @Override
  public void commit(Offset end) {}

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "Winnow[" + scan.tableName() + "]";
  }

  private static StreamPosition at(Offset offset) {
    return ((Position) offset).at;
  }

  /** Columns that are added or renamed do not disturb a running stream. */
  private AppendLog log(TableVersion version) {
    for (Types.NestedField field :
        TypeUtil.indexById(scan.version().schema().asStruct()).values()) {
      Types.NestedField now = version.schema().findField(field.fieldId());
      if (now == null
          || (field.type().isPrimitiveType() && !field.type().equals(now.type()))
          || (field.isRequired() && now.isOptional())) {
        throw new IllegalStateException(
            "Column \"%s\" of %s was dropped or changed; restart the stream to read the table's new columns"
                .formatted(
                    scan.version().schema().findColumnName(field.fieldId()), scan.tableName()));
      }
    }
    return new AppendLog(version, options.skipsChanges(), options.skipsExpired());
  }
}
