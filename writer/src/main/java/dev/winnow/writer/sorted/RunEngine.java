package dev.winnow.writer.sorted;

import java.util.List;
import org.apache.iceberg.DataFile;

/** Does the heavy steps of building a run, wherever it likes. */
public interface RunEngine {
  /** Surveys each file of the input once. */
  List<RunInput.Survey> survey(RunInput input);

  /**
   * Writes the entries of the files with these numbers, with writers of the input's plan that each
   * get their own range of keys. After a failure it leaves no file.
   */
  List<DataFile> write(RunInput input, List<Integer> files, List<RunInput.Survey> surveys);
}
