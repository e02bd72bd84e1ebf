package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.ddl.TableDeclaration;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * PRIMARY KEY in a list of columns. Spark would hand it over as not enforced whatever was typed, so
 * it travels as a property instead.
 *
 * @param rest what the list's element holds besides: a column's definition, or nothing
 */
record KeyClause(String property, String columns, String rest) {

  /** Null if the element has no such clause. */
  static @Nullable KeyClause parse(SqlTokens element) {
    String text = element.text();
    int base = element.offset();
    String column = element.copy().seesName() ? SqlText.name(element.copy().name()) : "";
    while (!element.atEnd()) {
      int start = element.offset();
      SqlTokens clause = element.copy();
      if (clause.accept("CONSTRAINT") && !clause.sees("PRIMARY", "KEY") && clause.seesName()) {
        clause.name();
      }
      if (clause.accept("PRIMARY", "KEY")) {
        String columns =
            start > base
                ? column
                : clause.list().stream().map(SqlTokens::text).collect(Collectors.joining(","));
        if (columns.isEmpty()) {
          return null;
        }
        // The space makes it a second spelling, which must agree with the property's.
        String property =
            isEnforced(clause) ? Property.PRIMARY_KEY + " " : TableDeclaration.UNENFORCED_KEY;
        return new KeyClause(
            property, columns, (text.substring(0, start - base) + clause.text()).strip());
      }
      element.skip();
    }
    return null;
  }

  /** Moves past the words that may follow the clause, in either order. */
  private static boolean isEnforced(SqlTokens clause) {
    boolean isEnforced = true;
    for (int word = 0; word < 2; word++) {
      if (clause.accept("NOT", "ENFORCED")) {
        isEnforced = false;
      } else if (clause.sees("ENFORCED") || clause.sees("RELY") || clause.sees("NORELY")) {
        clause.skip();
      }
    }
    return isEnforced;
  }
}
