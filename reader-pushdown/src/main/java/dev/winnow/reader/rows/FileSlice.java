package dev.winnow.reader.rows;

import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.ScanFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a file from one position up to another.
 *
 * @param candidates the live ones of the whole file; if absent, the task probes the indexes itself
 * @param countsPruning whether the task's probes are the ones that the counters should show
 */
public record FileSlice(
    ScanFile file, int from, int to, @Nullable Candidates candidates, boolean countsPruning)
    implements Serializable {}
