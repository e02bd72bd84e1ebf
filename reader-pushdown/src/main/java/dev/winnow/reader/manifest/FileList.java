package dev.winnow.reader.manifest;

import dev.winnow.reader.query.ScanCounters.Amount;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.Predicate;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * The data files of a snapshot, oldest manifest first. It is a view of cached manifests, so making
 * one takes no time for each file.
 */
public final class FileList extends AbstractList<FileEntry> implements RandomAccess {
  private final List<Manifest> manifests;
  private final Map<String, DeleteFile> deletes;
  private final Map<Integer, PartitionSpec> specs;
  private final @Nullable String nameMapping;

  /** The index of each manifest's first file, and then the number of files. */
  private final int[] starts;

  FileList(
      List<Manifest> manifests,
      Map<String, DeleteFile> deletes,
      Map<Integer, PartitionSpec> specs,
      @Nullable String nameMapping) {
    this.manifests = manifests.stream().filter(manifest -> !manifest.files().isEmpty()).toList();
    this.deletes = deletes;
    this.specs = specs;
    this.nameMapping = nameMapping;
    this.starts = new int[this.manifests.size() + 1];
    for (int i = 0; i < this.manifests.size(); i++) {
      starts[i + 1] = starts[i] + this.manifests.get(i).files().size();
    }
  }

  @Override
  public int size() {
    return starts[manifests.size()];
  }

  @Override
  public FileEntry get(int index) {
    int found = Arrays.binarySearch(starts, Objects.checkIndex(index, size()));
    int manifest = found >= 0 ? found : -found - 2;
    return current(manifests.get(manifest).files().get(index - starts[manifest]));
  }

  /** The files, in order, of those groups that are not ruled out. */
  public List<FileEntry> without(Predicate<FileGroup> isRuledOut) {
    List<FileEntry> left = new ArrayList<>();
    BitSet positions = new BitSet();
    for (Manifest manifest : manifests) {
      positions.clear();
      for (FileGroup group : manifest.groups()) {
        if (!isRuledOut.test(group)) {
          group.positions().forEach(positions::set);
        }
      }
      positions.stream().forEach(position -> left.add(current(manifest.files().get(position))));
    }
    return left;
  }

  /** All that the files hold, deleted rows too. */
  public Amount amount() {
    return manifests.stream()
        .flatMap(manifest -> manifest.groups().stream())
        .map(FileGroup::amount)
        .reduce(Amount.NONE, Amount::plus);
  }

  /** A cached entry knows no deletes, and the names that partition fields had when it was read. */
  private FileEntry current(FileEntry file) {
    return file.with(
        Objects.requireNonNull(specs.get(file.spec().specId())),
        deletes.get(file.stored().location()),
        nameMapping);
  }
}
