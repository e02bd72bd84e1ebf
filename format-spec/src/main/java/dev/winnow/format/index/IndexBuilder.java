package dev.winnow.format.index;

import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.Keys;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.sidecar.SidecarBuilder;
import dev.winnow.format.vector.Vector;
import java.util.List;

/** Builds indexes of one data file from the values of their terms, and writes their sidecar. */
public final class IndexBuilder {
  private final SidecarBuilder sidecar = new SidecarBuilder();
  private final int granuleRows;

  public IndexBuilder(int granuleRows) {
    this.granuleRows = granuleRows;
  }

  /** Builds indexes that are all on the term with these values. */
  public void add(List<Index> indexes, TermValues values) {
    List<Index> wanted =
        indexes.stream().filter(each -> !each.isAutomatic() || each.kind().pays(values)).toList();
    boolean hasBitmap = wanted.stream().anyMatch(each -> each.kind() instanceof BitmapKind);
    for (Index index : indexes) {
      // A bitmap holds the distinct values too, and answers all that a dictionary would.
      boolean isRedundant = hasBitmap && index.kind() instanceof DictionaryKind;
      if (isRedundant || !wanted.contains(index)) {
        sidecar.add(index.declinedKey(), new PartBuilder());
      } else if (!sidecar.has(index.partKey())) {
        sidecar.add(index.partKey(), IndexHead.build(index.kind(), values, granuleRows));
      }
    }
  }

  /** Builds the key index from a vector for each of its columns. */
  public void add(KeyIndex index, List<Vector> columns) {
    sidecar.add(index.partKey(), KeyIndex.build(new Keys(columns)));
  }

  /** Creates the sidecar, and returns its size. */
  public long write(Storage storage, String location, StoredFile dataFile) {
    return sidecar.write(storage, location, dataFile);
  }
}
