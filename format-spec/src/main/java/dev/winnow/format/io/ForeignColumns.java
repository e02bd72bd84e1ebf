package dev.winnow.format.io;

import dev.winnow.format.value.Value;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the table knows of another engine's data file, which may have been imported as it was.
 *
 * @param nameMapping Iceberg's JSON, which gives field ids to a file that has none
 * @param partition by field id, the values of identity partitions, whose columns it may lack
 */
public record ForeignColumns(@Nullable String nameMapping, Map<Integer, Value> partition)
    implements Serializable {}
