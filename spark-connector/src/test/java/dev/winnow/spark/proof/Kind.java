package dev.winnow.spark.proof;

import java.util.List;

/** An atomic Spark type with its ordinary values, one for each number, and its awkward ones. */
enum Kind {
  BOOLEAN("BOOLEAN", "# % 2 = 0", "true", "false"),
  TINYINT("TINYINT", "# % 200 - 100", "-128", "127", "0", "-1"),
  SMALLINT("SMALLINT", "# % 30000 - 20", "-32768", "32767", "0", "-1"),
  INT("INT", "# - 20", "-2147483648", "2147483647", "0", "-1", "65536"),
  BIGINT(
      "BIGINT",
      "(# - 20) * 1000003L",
      "-9223372036854775808",
      "9223372036854775807",
      "0",
      "-1",
      "2147483648",
      "9007199254740993"),
  FLOAT(
      "FLOAT",
      "(# - 20) / 10",
      "'NaN'",
      "'-0.0'",
      "'0.0'",
      "'Infinity'",
      "'-Infinity'",
      "'1.4E-45'",
      "'3.4028235E38'"),
  DOUBLE(
      "DOUBLE",
      "(# - 20) / 10",
      "'NaN'",
      "'-0.0'",
      "'0.0'",
      "'Infinity'",
      "'-Infinity'",
      "'4.9E-324'",
      "'-1.7976931348623157E308'"),
  SHORT_DECIMAL("DECIMAL(9,2)", "(# - 20) * 0.25", "-9999999.99", "9999999.99", "0", "-0.01"),
  DECIMAL(
      "DECIMAL(18,4)",
      "(# - 20) * 1000.0625",
      "-99999999999999.9999",
      "99999999999999.9999",
      "0",
      "-0.0001"),
  WIDE_DECIMAL(
      "DECIMAL(38,10)",
      "(# - 20) * 123456789.125",
      "-9999999999999999999999999999.9999999999",
      "9999999999999999999999999999.9999999999",
      "0",
      "-0.0000000001",
      "922337203.6854775808",
      "-922337203.6854775809"),
  DATE(
      "DATE",
      "date_add(DATE '1969-12-12', CAST(# AS INT))",
      "'0001-01-01'",
      "'1582-10-04'",
      "'1582-10-10'",
      "'1582-10-15'",
      "'1969-12-31'",
      "'1970-01-01'",
      "'9999-12-31'"),
  TIMESTAMP(
      "TIMESTAMP",
      "timestamp_micros((# - 20) * 3600000001L)",
      "'0001-01-02 00:00:00'",
      "'1582-10-10 12:00:00'",
      "'1969-12-31 23:59:59.999999'",
      "'1970-01-01 00:00:00'",
      "'2026-03-08 02:30:00'",
      "'2026-11-01 01:30:00'",
      "'9999-12-30 23:59:59.999999'"),
  TIMESTAMP_NTZ(
      "TIMESTAMP_NTZ",
      "TIMESTAMP_NTZ '1969-12-31 04:00:00' + make_dt_interval(0, CAST(# AS INT))",
      "'0001-01-01 00:00:00'",
      "'1582-10-10 12:00:00'",
      "'1969-12-31 23:59:59.999999'",
      "'2026-03-08 02:30:00'",
      "'9999-12-31 23:59:59.999999'"),
  MONTHS(
      "INTERVAL YEAR TO MONTH",
      "make_ym_interval(0, CAST(# - 20 AS INT))",
      "'0-0'",
      "'-178956970-8'",
      "'178956970-7'"),
  DURATION(
      "INTERVAL DAY TO SECOND",
      "make_dt_interval(0, 0, CAST(# - 20 AS INT))",
      "'0 00:00:00'",
      "'-0 00:00:00.000001'",
      "'106751990 00:00:00'"),
  STRING(
      "STRING",
      "concat('k', #)",
      "''",
      "' '",
      "'k'",
      "'k1 '",
      "'K1'",
      "'é'",
      "'\\uFFFD'",
      "'😀'",
      "'50%_'",
      "X'00'",
      "X'6BFF'",
      "X'FFFF'",
      "X'6BC3'",
      "repeat('k', 300)",
      "concat(repeat('k', 300), '1')",
      "repeat(X'FF', 80)"),
  TEXT(
      "STRING",
      "concat('GET /item/', #, ' by node', # % 7, ' ok')",
      "''",
      "'ok'",
      "'GET'",
      "'node3.example'",
      "'größe: 10.0.0.1'",
      "'line\\nnode1'",
      "'a_b item'",
      "repeat('item ', 500)"),
  COLLATED(
      "STRING COLLATE UTF8_LCASE",
      "concat(if(# % 2 = 0, 'k', 'K'), # DIV 2)",
      "''",
      "'a'",
      "'A'",
      "'B'",
      "'ä'",
      "'Ä'",
      "'_'"),
  CHAR("CHAR(8)", "concat('k', #)", "''", "'k'", "'k1 '", "' k'", "'é'", "'kkkkkkkk'"),
  VARCHAR("VARCHAR(8)", "concat('k', #)", "''", "'k'", "'k1 '", "'😀'", "'kkkkkkkk'"),
  BINARY(
      "BINARY",
      "unhex(hex(# * 37))",
      "X''",
      "X'00'",
      "X'0000'",
      "X'7F'",
      "X'80'",
      "X'FF'",
      "X'FFFF'",
      "repeat(X'FF', 80)");

  final String type;
  final List<String> awkward;
  private final String ordinary;

  Kind(String type, String ordinary, String... awkward) {
    this.type = type;
    this.ordinary = ordinary;
    this.awkward = List.of(awkward);
  }

  String ordinary(Object number) {
    return cast(ordinary.replace("#", "(" + number + ")"));
  }

  String cast(String value) {
    return "CAST(%s AS %s)".formatted(value, this == CHAR || this == VARCHAR ? "STRING" : type);
  }

  boolean isInteger() {
    return is(TINYINT, SMALLINT, INT, BIGINT);
  }

  boolean isFloating() {
    return is(FLOAT, DOUBLE);
  }

  boolean isString() {
    return is(STRING, TEXT, COLLATED, CHAR, VARCHAR);
  }

  boolean isTime() {
    return is(DATE, TIMESTAMP, TIMESTAMP_NTZ);
  }

  /** Whether values that compare equal are the same value. */
  boolean isExact() {
    return !isFloating() && this != COLLATED;
  }

  /** The same for all values that compare equal, of which a query may return any. */
  String canonical(String value) {
    return isExact() ? value : isFloating() ? value + " + 0" : "lower(" + value + ")";
  }

  boolean is(Kind... kinds) {
    return List.of(kinds).contains(this);
  }
}
