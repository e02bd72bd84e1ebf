package dev.winnow.spark.catalyst.join;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Carries the keys that one side of a join had in a partition to the scans of its other side,
 * within one task. All channels are equal: Spark compares whole stages, and each holds both ends of
 * its own.
 */
public final class KeyChannel implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<Slot, KeySieve> FINISHED = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  private record Slot(UUID channel, long task, int partition) {}

  private Slot slot(int partition) {
    return new Slot(id, TaskContext.get().taskAttemptId(), partition);
  }

  void send(int partition, KeySieve keys) {
    Slot slot = slot(partition);
    FINISHED.put(slot, keys);
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) done -> FINISHED.remove(slot));
  }

  /** Forgets the keys of a partition that the task computes for a second time. */
  void reset(int partition) {
    FINISHED.remove(slot(partition));
  }

  /** Null until the other side was read to its end. */
  @Nullable KeySieve received(int partition) {
    return FINISHED.get(slot(partition));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyChannel;
  }

  @Override
  public int hashCode() {
    return 0;
  }
}
