package dev.winnow.spark.whynot;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Why a filter pruned nothing.
 *
 * @param statements the remedy, if SQL can bring it about
 */
public record Reason(String cause, List<String> statements) {
  public Reason(String cause) {
    this(cause, List.of());
  }

  /** The statements come last, so that a script can cut them off and run them. */
  public String text() {
    return StringUtils.capitalize(cause)
        + (statements.isEmpty() ? "" : ". Run: " + String.join("; ", statements));
  }

  static String percent(double share) {
    return share > 0 && share < 0.01 ? "under 1%" : Math.round(100 * share) + "%";
  }
}
