package dev.winnow.reader.sorted;

import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of several sources, one after the other. Each is opened when its turn comes. */
record Chain(List<RowSource> sources) implements RowSource {
  @Override
  public BatchReader open(ScanCounters counters) {
    Iterator<RowSource> rest = sources.iterator();
    return new BatchReader() {
      private @Nullable BatchReader reader;

      @Override
      public @Nullable Batch next() {
        Batch batch = reader == null ? null : reader.next();
        while (batch == null && rest.hasNext()) {
          close();
          reader = rest.next().open(counters);
          batch = reader.next();
        }
        return batch;
      }

      @Override
      public void close() {
        if (reader != null) {
          reader.close();
          reader = null;
        }
      }
    };
  }
}
