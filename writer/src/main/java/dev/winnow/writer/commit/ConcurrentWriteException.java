package dev.winnow.writer.commit;

/** Another writer's commit rules this one out. Nothing of this one was committed. */
public final class ConcurrentWriteException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ConcurrentWriteException(String location, String change) {
    super(
        "Another writer %s of the table at %s while this write ran, so nothing was committed; run it again"
            .formatted(change, location));
  }
}
