package dev.winnow.spark.catalyst.table;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.TimeTravel;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.AsOfTimestamp;
import org.apache.spark.sql.catalyst.analysis.AsOfVersion;
import org.apache.spark.sql.catalyst.analysis.TimeTravelSpec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The time travel options of a path read, understood as Spark does for a catalog's tables. */
public final class ReadOptions {
  private ReadOptions() {}

  /** Null if the options ask for the present. */
  public static @Nullable UnaryOperator<TableVersion> timeTravel(CaseInsensitiveStringMap options) {
    Option<TimeTravelSpec> spec =
        TimeTravelSpec.fromOptions(
            options, "timestampAsOf", "versionAsOf", SQLConf.get().sessionLocalTimeZone());
    if (spec.isEmpty()) {
      return null;
    }
    return spec.get() instanceof AsOfVersion version
        ? TimeTravel.toVersion(version.version())
        : TimeTravel.toTime(((AsOfTimestamp) spec.get()).timestamp());
  }
}
