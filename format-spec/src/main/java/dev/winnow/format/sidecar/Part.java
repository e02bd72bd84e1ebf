package dev.winnow.format.sidecar;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.SharedCache;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One part of an open sidecar. Whatever is decoded from it goes through the shared cache. */
public final class Part {
  private record FrontKey(Directory.Entry part) {}

  private record HeadKey(Directory.Entry part) {}

  private record BlockKey(Directory.Entry part, int block) {}

  private record DerivedKey(Directory.Entry part, int id) {}

  private record Front(long[] offsets, int[] checksums, byte[] bytes, int headStart) {}

  private final Sidecar sidecar;
  private final Directory.Entry entry;

  Part(Sidecar sidecar, Directory.Entry entry) {
    this.sidecar = sidecar;
    this.entry = entry;
  }

  /** The bytes that the part takes in its file. */
  public long size() {
    return entry.length();
  }

  /** The decoded head. All callers must decode it alike. */
  public <T> T head(Function<ByteSource, T> decoder, ToLongFunction<T> retainedBytes) {
    return SharedCache.get(
        new HeadKey(entry),
        () -> {
          Front front = front();
          return decoder.apply(new ByteSource(front.bytes(), front.headStart()));
        },
        retainedBytes);
  }

  /** A decoded block. All callers must decode it alike. */
  public <T> T block(int block, Function<byte[], T> decoder, ToLongFunction<T> retainedBytes) {
    return SharedCache.get(
        new BlockKey(entry, block), () -> decoder.apply(read(front(), block)), retainedBytes);
  }

  /** Says which blocks will be read next, so that a remote store is asked for them at once. */
  public void expect(Supplier<IntStream> blocks) {
    if (sidecar.isRemote()) {
      long[] offsets = front().offsets();
      List<ByteRange> missing =
          blocks
              .get()
              .distinct()
              .filter(
                  block ->
                      block + 1 < offsets.length
                          && SharedCache.find(new BlockKey(entry, block)) == null)
              .mapToObj(block -> new ByteRange(offsets[block], offsets[block + 1]))
              .toList();
      if (missing.size() > 1) {
        sidecar.prefetch(missing);
      }
    }
  }

  /** Something that is costly to derive from blocks, under a number of the caller's choice. */
  public <T> T derived(int id, Supplier<T> loader, ToLongFunction<T> retainedBytes) {
    return SharedCache.get(new DerivedKey(entry, id), loader, retainedBytes);
  }

  /** What {@link #derived} gave, if it is still cached. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public <T> @Nullable T findDerived(int id) {
    return SharedCache.find(new DerivedKey(entry, id));
  }

  /** See {@link Sidecar#decode}. It needs no open file if the work reads none. */
  public <T> T decode(Supplier<T> work) {
    return sidecar.decode(work);
  }

  /** Reads every byte from storage, whatever is cached, and throws if any is damaged. */
  public void verify() {
    sidecar.readDirectory();
    Front front = readFront();
    for (int block = 0; block < front.checksums().length; block++) {
      read(front, block);
    }
  }

  /** Whether this is what writing the other would give. A front has its blocks' checksums. */
  public boolean holds(PartBuilder built) {
    return Arrays.equals(front().bytes(), built.front());
  }

  private byte[] read(Front front, int block) {
    long offset = front.offsets()[block];
    int length = (int) (front.offsets()[block + 1] - offset);
    return sidecar.read(entry, offset, length, front.checksums()[block]);
  }

  private Front front() {
    return SharedCache.get(
        new FrontKey(entry),
        this::readFront,
        front -> front.bytes().length + 12L * front.offsets().length);
  }

  private Front readFront() {
    byte[] bytes = sidecar.read(entry, entry.offset(), entry.frontLength(), entry.checksum());
    ByteSource source = new ByteSource(bytes, 0);
    int[] checksums = new int[source.readLength()];
    long[] offsets = new long[checksums.length + 1];
    offsets[0] = entry.offset() + entry.frontLength();
    for (int block = 0; block < checksums.length; block++) {
      offsets[block + 1] = offsets[block] + source.readCount();
      checksums[block] = source.readInt();
    }
    return new Front(offsets, checksums, bytes, source.position());
  }
}
