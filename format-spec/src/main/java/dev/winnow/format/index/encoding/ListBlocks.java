package dev.winnow.format.index.encoding;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An encoded list for each code from 0 up, in blocks, so that a lookup reads one block. */
public final class ListBlocks {
  private static final int BLOCK_BYTES = 8 << 10;

  @SuppressWarnings("ArrayRecordComponent")
  private record Block(int firstCode, int[] counts, int[] offsets, byte[] bytes) {}

  private final int limit;
  private final int firstBlock;

  /** The first code of each block, and then the number of codes. */
  private final int[] firstCodes;

  /** Reads the head of lists that hold positions below the limit. */
  public ListBlocks(ByteSource head, int limit) {
    this.limit = limit;
    this.firstBlock = head.readCount();
    this.firstCodes = new int[head.readLength() + 1];
    for (int block = 1; block < firstCodes.length; block++) {
      firstCodes[block] = Math.addExact(firstCodes[block - 1], head.readCount());
    }
  }

  public long retainedBytes() {
    return (long) Integer.BYTES * firstCodes.length;
  }

  public Cursor open(Part part) {
    return new Cursor(part);
  }

  /** Whether a list has a block to itself, as most long ones do. */
  public boolean isAlone(int code) {
    int block = blockNumber(code);
    return firstCodes[block + 1] - firstCodes[block] == 1;
  }

  /** The first code of each block. */
  public IntStream firstCodes() {
    return Arrays.stream(firstCodes, 0, firstCodes.length - 1);
  }

  private int blockNumber(int code) {
    int found = Arrays.binarySearch(firstCodes, code);
    return found >= 0 ? found : -found - 2;
  }

  private Block decode(int number, byte[] bytes) {
    ByteSource source = new ByteSource(bytes, 0);
    int[] counts =
        new int[Objects.checkIndex(firstCodes[number + 1] - firstCodes[number], bytes.length)];
    int[] offsets = new int[counts.length + 1];
    for (int slot = 0; slot < counts.length; slot++) {
      counts[slot] = source.readCount();
      offsets[slot + 1] = offsets[slot] + source.readCount();
    }
    Arrays.setAll(offsets, slot -> offsets[slot] + source.position());
    return new Block(firstCodes[number], counts, offsets, bytes);
  }

  /** Finds lists by code. It holds on to the blocks that it has read. */
  public final class Cursor {
    private final Part part;
    private final @Nullable Block[] blocks = new Block[firstCodes.length - 1];
    private @Nullable Block last;

    private Cursor(Part part) {
      this.part = part;
    }

    /** Says which lists will be asked for. */
    public void expect(Supplier<IntStream> codes) {
      part.expect(() -> codes.get().map(code -> firstBlock + blockNumber(code)));
    }

    /** Reads the blocks of these lists, for which the cursor then no longer needs its file. */
    public void read(Supplier<IntStream> codes) {
      expect(codes);
      codes.get().forEach(this::blockOf);
    }

    /** The number of entries in a list. */
    public int count(int code) {
      Block block = blockOf(code);
      return block.counts()[code - block.firstCode()];
    }

    int limit() {
      return limit;
    }

    byte[] bytes(int code) {
      return blockOf(code).bytes();
    }

    int start(int code) {
      Block block = blockOf(code);
      return block.offsets()[code - block.firstCode()];
    }

    int end(int code) {
      Block block = blockOf(code);
      return block.offsets()[code - block.firstCode() + 1];
    }

    private Block blockOf(int code) {
      Block block = last;
      if (block != null
          && code >= block.firstCode()
          && code - block.firstCode() < block.counts().length) {
        return block;
      }
      int number = blockNumber(code);
      block = blocks[number];
      if (block == null) {
        block =
            part.block(
                firstBlock + number,
                bytes -> decode(number, bytes),
                decoded -> decoded.bytes().length + 8L * decoded.counts().length);
        blocks[number] = block;
      }
      last = block;
      return block;
    }
  }

  /** Takes the lists in the order of their codes: write one to the sink, then end it. */
  static final class Writer {
    private final PartBuilder part;
    private final int firstBlock;
    private final ByteSink codesPerBlock = new ByteSink();
    private final ByteSink block = new ByteSink();
    private final ByteSink lists = new ByteSink();
    private int listStart;
    private int codesInBlock;

    Writer(PartBuilder part) {
      this.part = part;
      this.firstBlock = part.blockCount();
    }

    ByteSink sink() {
      return lists;
    }

    void endList(int count) {
      block.writeVarint(count);
      block.writeVarint(lists.size() - listStart);
      codesInBlock++;
      if (block.size() + lists.size() >= BLOCK_BYTES) {
        endBlock();
      }
      listStart = lists.size();
    }

    void finish(ByteSink head) {
      if (codesInBlock > 0) {
        endBlock();
      }
      head.writeVarint(firstBlock);
      head.writeVarint(part.blockCount() - firstBlock);
      head.write(codesPerBlock);
    }

    private void endBlock() {
      block.write(lists);
      lists.truncate(0);
      part.addBlock(block);
      codesPerBlock.writeVarint(codesInBlock);
      codesInBlock = 0;
    }
  }
}
