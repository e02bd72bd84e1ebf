package dev.winnow.writer.commit;

import java.util.List;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a commit has written and may have to take back. Nothing is deleted while it is unknown
 * whether the commit stands.
 *
 * @param discardAttempt forgets the last attempt, and deletes what was written for it alone
 * @param deleteUnused deletes the new files that the last attempt did not add; all, if there is
 *     none
 */
record Leftovers(Runnable discardAttempt, Runnable deleteUnused) {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

  void deleteAfter(Runnable commit) {
    try {
      commit.run();
    } catch (CommitStateUnknownException e) {
      throw e;
    } catch (Exception e) {
      for (Runnable step : List.of(discardAttempt, deleteUnused)) {
        try {
          step.run();
        } catch (RuntimeException cleanup) {
          e.addSuppressed(cleanup);
        }
      }
      throw e;
    }
    try {
      deleteUnused.run();
    } catch (RuntimeException e) {
      // The commit stands, and an error would make the caller repeat it.
      LOG.warn("{}; no snapshot uses the file", e.getMessage());
    }
  }
}
