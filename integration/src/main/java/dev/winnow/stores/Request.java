package dev.winnow.stores;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One request to the store.
 *
 * @param round 1 more than that of any request that was let through before this one came
 * @param bytes those of its answer so far
 */
public record Request(String method, String target, int round, AtomicLong bytes) {
  public boolean isListing() {
    return target.contains("list-type=");
  }

  /** How many round trips, one after another, these requests took. */
  public static int rounds(List<Request> requests) {
    return requests.stream().mapToInt(Request::round).max().orElse(0);
  }

  public static long bytes(List<Request> requests) {
    return requests.stream().mapToLong(request -> request.bytes().get()).sum();
  }
}
