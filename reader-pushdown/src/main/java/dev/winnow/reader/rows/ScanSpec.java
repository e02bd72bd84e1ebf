package dev.winnow.reader.rows;

import dev.winnow.format.io.Storage;
import dev.winnow.reader.prune.RowPruner;
import dev.winnow.reader.query.Query;
import java.io.Serializable;

/** What all the splits of one scan share. */
public record ScanSpec(Storage storage, Query query, RowPruner pruner) implements Serializable {}
