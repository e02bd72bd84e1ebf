package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.spark.catalyst.join.KeyList;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.jspecify.annotations.Nullable;

/** The keys of rows on the driver, which are only listed for a scan that can use them. */
interface SideKeys {
  /** Null if there are more than so many. */
  @Nullable ValueSet atMost(long limit);

  static SideKeys of(Expression key, EquiJoin.Side side) {
    return limit -> {
      Expression bound =
          BindReferences.bindReference(key, package$.MODULE$.AttributeSeq(side.columns()), false);
      return KeyList.of(side.rows().iterator(), bound::eval, key.dataType(), limit);
    };
  }

  /** For a column that two joins filter. */
  default SideKeys and(SideKeys other) {
    return limit -> {
      ValueSet these = atMost(limit);
      ValueSet those = other.atMost(limit);
      if (these == null) {
        return those;
      }
      return those == null ? these : these.intersect(those);
    };
  }
}
