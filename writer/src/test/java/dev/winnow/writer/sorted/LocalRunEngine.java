package dev.winnow.writer.sorted;

import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.TableWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;

/** Builds runs in this thread. */
public record LocalRunEngine(Path folder) implements RunEngine {
  @Override
  public List<RunInput.Survey> survey(RunInput input) {
    return List.of(input.survey(IntStream.range(0, input.sources().size()).iterator()));
  }

  @Override
  public List<DataFile> write(RunInput input, List<Integer> files, List<RunInput.Survey> surveys) {
    TableWriter writer = new TableWriter(input.plan(), new LocalWorkspace(folder, 1L << 30));
    try {
      files.forEach(file -> input.entries(file).forEachRemaining(writer::write));
      return writer.finish();
    } catch (RuntimeException e) {
      writer.abort();
      throw e;
    }
  }
}
