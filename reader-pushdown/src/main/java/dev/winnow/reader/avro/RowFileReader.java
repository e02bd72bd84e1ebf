package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.avro.AvroInput;
import dev.winnow.format.avro.RowSchema;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.ReadAhead;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One row file, for one thread. It keeps the rows that it read last, so further columns of the same
 * rows, or of some of them, take no more I/O.
 */
public final class RowFileReader implements AutoCloseable {
  private final BlockReader blocks;
  private @Nullable RowWindow window;

  /** The location is the data file's own, or that of its row sidecar. Nothing is read yet. */
  public RowFileReader(Storage storage, String location, StoredFile dataFile) {
    this.blocks = new BlockReader(storage, location, dataFile);
  }

  /**
   * A field's values at ascending rows. One that the file lacks has its initial default, or null.
   */
  public Vector read(Term.Column column, int[] rows, int count) {
    RowSchema schema = blocks.header().schema();
    VectorBuilder out = VectorBuilder.of(column.type());
    out.reserve(count);
    List<Integer> path = schema.pathOf(column.fieldId());
    Integer structId = column.structId();
    if (path == null && structId != null) {
      path = schema.pathOf(structId);
    }
    if (path == null) {
      FieldDecoder absent = Decoders.absent(column.field());
      AvroInput nothing = new AvroInput(new byte[0], 0);
      for (int i = 0; i < count; i++) {
        if (structId == null) {
          absent.decode(nothing, out);
        } else {
          out.appendNull();
        }
      }
      return out.build();
    }
    int field = path.get(0);
    FieldDecoder decoder = decoderAt(schema.row().children().get(field), path, 1, column);
    int done =
        window == null || count == 0 ? 0 : window.decode(field, decoder, rows, 0, count, out);
    while (done < count) {
      int end = RowWindow.endOfFitting(blocks.header().blocks(), rows, done, count);
      window = new RowWindow(blocks, Arrays.copyOfRange(rows, done, end));
      done = window.decode(field, decoder, rows, done, end, out);
    }
    return out.build();
  }

  /** The path ends at the column or, if the file lacks that, at the struct around it. */
  private static FieldDecoder decoderAt(
      AvroField stored, List<Integer> path, int depth, Term.Column column) {
    if (depth < path.size()) {
      int place = path.get(depth);
      return Decoders.inside(
          stored, place, decoderAt(stored.children().get(place), path, depth + 1, column));
    }
    return stored.id() == column.fieldId()
        ? Decoders.of(stored, column.type())
        : Decoders.inside(stored, 0, Decoders.absent(column.field()));
  }

  /** How many leading rows, at least one, can be kept at once. */
  public int fit(int[] rows, int count) {
    return RowWindow.endOfFitting(blocks.header().blocks(), rows, 0, count);
  }

  /** Plans to fetch about so many bytes of blocks, for the rows from one of them on. */
  public ReadAhead planAhead(RoaringBitmap rows, int firstRow, long limit) {
    return blocks.planAhead(rows, firstRow, limit);
  }

  public long bytesRead() {
    return blocks.bytesRead();
  }

  /** The rows in all the blocks that were expanded. */
  public long rowsInBlocks() {
    return blocks.rowsExpanded();
  }

  @Override
  public void close() {
    blocks.close();
  }
}
