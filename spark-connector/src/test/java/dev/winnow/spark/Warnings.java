package dev.winnow.spark;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

/** Collects the warnings that Winnow logs, until it is closed. */
public final class Warnings extends AbstractAppender implements AutoCloseable {
  private static final String LOGGER = "dev.winnow";

  private final LoggerContext context = LoggerContext.getContext(false);
  private final List<String> messages = new CopyOnWriteArrayList<>();

  public Warnings() {
    super("warnings", null, null, true, Property.EMPTY_ARRAY);
    start();
    LoggerConfig logger = new LoggerConfig(LOGGER, Level.WARN, false);
    logger.addAppender(this, Level.WARN, null);
    context.getConfiguration().addLogger(LOGGER, logger);
    context.updateLoggers();
  }

  public List<String> messages() {
    return messages;
  }

  @Override
  public void append(LogEvent event) {
    messages.add(event.getMessage().getFormattedMessage());
  }

  @Override
  public void close() {
    context.getConfiguration().removeLogger(LOGGER);
    context.updateLoggers();
  }
}
