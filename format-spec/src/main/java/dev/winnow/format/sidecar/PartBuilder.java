package dev.winnow.format.sidecar;

import java.util.ArrayList;
import java.util.List;

/** One part of a sidecar in the making: a head that every reader needs, and numbered blocks. */
public final class PartBuilder {
  private final ByteSink head = new ByteSink();
  private final List<byte[]> blocks = new ArrayList<>();

  public ByteSink head() {
    return head;
  }

  /** The number that the next block will get. */
  public int blockCount() {
    return blocks.size();
  }

  /** Moves the sink's bytes into a new block, and leaves the sink empty. */
  public void addBlock(ByteSink block) {
    blocks.add(block.toByteArray());
    block.truncate(0);
  }

  List<byte[]> blocks() {
    return blocks;
  }

  /** The length and checksum of each block, then the head. */
  byte[] front() {
    ByteSink front = new ByteSink();
    front.writeVarint(blocks.size());
    for (byte[] block : blocks) {
      front.writeVarint(block.length);
      front.writeInt(Directory.checksum(block));
    }
    front.write(head);
    return front.toByteArray();
  }
}
