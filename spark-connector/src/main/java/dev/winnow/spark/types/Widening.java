package dev.winnow.spark.types;

import java.util.List;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.VarcharType;

/** The changes of type under which every stored value keeps its meaning. */
final class Widening {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

  private Widening() {}

  static boolean isWider(DataType from, DataType to) {
    if (INTEGERS.contains(from)) {
      return INTEGERS.indexOf(to) > INTEGERS.indexOf(from);
    }
    if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
      return narrow.scale() == wide.scale() && narrow.precision() < wide.precision();
    }
    if (from instanceof CharType || from instanceof VarcharType) {
      int length =
          from instanceof CharType fixed ? fixed.length() - 1 : ((VarcharType) from).length();
      return to instanceof VarcharType longer
          ? longer.length() > length
          : to.sql().equals(DataTypes.StringType.sql());
    }
    return from instanceof FloatType && to instanceof DoubleType;
  }
}
