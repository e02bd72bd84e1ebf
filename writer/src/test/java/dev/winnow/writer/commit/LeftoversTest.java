package dev.winnow.writer.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeftoversTest {
  @Test
  void noFailureOfTheCleanUpMakesACommitThatStandsLookFailed() {
    List<String> steps = new ArrayList<>();
    Runnable deleteUnused =
        () -> {
          steps.add("delete");
          throw new IllegalStateException("Connection pool shut down");
        };
    new Leftovers(() -> steps.add("discard"), deleteUnused).deleteAfter(() -> steps.add("commit"));
    assertThat(steps).containsExactly("commit", "delete");
  }
}
