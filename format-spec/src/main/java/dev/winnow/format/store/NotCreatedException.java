package dev.winnow.format.store;

import java.io.IOException;
import java.io.UncheckedIOException;

/** An atomic creation failed at a step after which the file can never appear. */
public final class NotCreatedException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  NotCreatedException(String location, IOException cause) {
    super("Cannot create " + location + ": " + cause, cause);
  }
}
