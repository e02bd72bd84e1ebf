package dev.winnow.reader.rows;

import dev.winnow.format.io.Storage;
import dev.winnow.reader.prune.RowPruner;
import dev.winnow.reader.query.Query;
import java.io.Serializable;
import java.util.Map;

/**
 * What all the splits of one scan share.
 *
 * @param rowSidecars those to read in place of their data files, by the data file's location
 */
public record ScanSpec(
    Storage storage, Query query, RowPruner pruner, Map<String, String> rowSidecars)
    implements Serializable {}
