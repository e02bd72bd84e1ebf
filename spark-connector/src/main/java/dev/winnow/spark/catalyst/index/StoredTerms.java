package dev.winnow.spark.catalyst.index;

import dev.winnow.format.index.StoredTerm;
import dev.winnow.spark.catalyst.filter.ValueSettings;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import scala.jdk.javaapi.CollectionConverters;

/** Converts between a term as the user writes it, and as a table keeps it. */
public final class StoredTerms {
  /** The settings that are fixed in an expression when it is analysed. */
  private static final List<String> SETTINGS =
      List.of(
          SQLConf.SESSION_LOCAL_TIMEZONE().key(),
          SQLConf.ANSI_ENABLED().key(),
          SQLConf.CASE_SENSITIVE().key());

  /**
   * Others that analysis reads. They are recorded only if set, as most sessions leave them alone.
   */
  private static final Pattern RARE_SETTINGS =
      Pattern.compile(
          "spark\\.sql\\..*(timestampType|escapedStringLiterals|doubleQuotedIdentifiers|decimalOperations"
              + "|retainFraction|pickMinimumPrecision|exponentLiteral|interval\\.enabled|datetimeToString"
              + "|function\\.|lpadRpad|chunkBase64|codingErrorAction|javaCharsets"
              + "|sizeOfNull|ArrayExists|ArrayInsert|createEmptyCollection)");

  /** A field's name, from one code point of the text up to another. */
  private record Mention(int start, int end, int fieldId, List<String> rest) {}

  private StoredTerms() {}

  /** Checks the term against a table, under the session's present settings. */
  public static StoredTerm of(String sql, Schema schema, Map<String, String> properties) {
    Expression parsed = new CatalystSqlParser().parseExpression(sql);
    List<Mention> mentions = mentions(parsed, schema);
    if (parsed instanceof UnresolvedAttribute && mentions.get(0).rest().isEmpty()) {
      return StoredTerm.column(mentions.get(0).fieldId());
    }
    Map<String, String> settings = currentSettings();
    SparkExpressionEngine.terms(
        sql, settings, schema, SparkTypes.toSpark(schema.asStruct(), properties));
    return expression(sql, schema, settings);
  }

  /** All that the session has set, and that an expression's values may depend on. */
  public static Map<String, String> currentSettings() {
    Map<String, String> settings = ValueSettings.current();
    CollectionConverters.asJava(SQLConf.get().getAllConfs())
        .forEach(
            (name, value) -> {
              if (RARE_SETTINGS.matcher(name).lookingAt()) {
                settings.put(name, value);
              }
            });
    SETTINGS.forEach(name -> settings.put(name, SQLConf.get().getConfString(name)));
    return settings;
  }

  /** The configuration under which an expression with these settings is analysed and computed. */
  public static SQLConf confOf(Map<String, String> settings) {
    SQLConf conf = new SQLConf();
    settings.forEach(conf::setConfString);
    conf.setConf(SQLConf.ALWAYS_INLINE_COMMON_EXPR(), true);
    return conf;
  }

  /** With each function that only stands for others replaced by them. */
  public static Expression runnable(Expression node) {
    return node instanceof RuntimeReplaceable replaceable
        ? runnable(replaceable.replacement())
        : node.mapChildren(StoredTerms::runnable);
  }

  /** A column as a scan gives it: a CHAR is padded, also if it was written without. */
  public static Expression padded(Attribute column) {
    return column.dataType() instanceof StringType
        ? CharVarcharUtils.addPaddingForScan(column)
        : column;
  }

  /** The SQL of a cast that means the same whatever {@code spark.sql.timestampType} says. */
  public static String cast(String sql, DataType atomicOrArray) {
    return "CAST((%s) AS %s)"
        .formatted(sql, atomicOrArray.sql().replaceAll("\\bTIMESTAMP\\b", "TIMESTAMP_LTZ"));
  }

  /** An expression in its stored form, of which only the names are checked. */
  public static StoredTerm expression(String sql, Schema schema, Map<String, String> settings) {
    List<Mention> mentions = mentions(new CatalystSqlParser().parseExpression(sql), schema);
    StringBuilder text = new StringBuilder(sql);
    for (Mention mention :
        mentions.stream()
            .distinct()
            .sorted(Comparator.comparingInt(Mention::start).reversed())
            .toList()) {
      String rest =
          mention.rest().stream()
              .map(part -> "." + SqlText.name(part))
              .collect(Collectors.joining());
      text.replace(
          sql.offsetByCodePoints(0, mention.start()),
          sql.offsetByCodePoints(0, mention.end()),
          StoredTerm.placeholder(mention.fieldId()) + rest);
    }
    return new StoredTerm(
        mentions.stream().map(Mention::fieldId).distinct().toList(),
        text.toString(),
        settings,
        false);
  }

  /** The term in SQL, with the names that its columns have in a schema. */
  public static String sql(StoredTerm term, Schema schema) {
    return term.sql(id -> SqlText.column(schema, id));
  }

  private static List<Mention> mentions(Expression parsed, Schema schema) {
    List<Mention> mentions = new ArrayList<>();
    addMentions(parsed, schema, Set.of(), mentions);
    return mentions;
  }

  private static void addMentions(
      Expression node, Schema schema, Set<String> variables, List<Mention> mentions) {
    if (node instanceof LambdaFunction lambda) {
      Set<String> inner = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      inner.addAll(variables);
      CollectionConverters.asJava(lambda.arguments())
          .forEach(argument -> inner.add(argument.name()));
      addMentions(lambda.function(), schema, inner, mentions);
    } else if (node instanceof UnresolvedAttribute attribute) {
      mentions.add(mention(node, CollectionConverters.asJava(attribute.nameParts()), schema));
    } else if (node instanceof UnresolvedNamedLambdaVariable name
        && !variables.contains(name.nameParts().head())) {
      mentions.add(mention(node, CollectionConverters.asJava(name.nameParts()), schema));
    } else {
      CollectionConverters.asJava(node.children())
          .forEach(child -> addMentions(child, schema, variables, mentions));
    }
  }

  /** Follows a name through structs; what is left of it is a map's key or a field of elements. */
  private static Mention mention(Expression node, List<String> parts, Schema schema) {
    Types.NestedField field = field(schema.asStruct(), parts.get(0), parts);
    int used = 1;
    for (; used < parts.size() && field.type().isStructType(); used++) {
      field = field(field.type().asStructType(), parts.get(used), parts);
    }
    return new Mention(
        (Integer) node.origin().startIndex().get(),
        (Integer) node.origin().stopIndex().get() + 1,
        field.fieldId(),
        parts.subList(used, parts.size()));
  }

  private static Types.NestedField field(Types.StructType struct, String name, List<String> parts) {
    Types.NestedField exact = struct.field(name);
    Types.NestedField field = exact != null ? exact : struct.caseInsensitiveField(name);
    if (field == null) {
      throw new IllegalArgumentException(
          "there is no column \"%s\"; choose from %s"
              .formatted(
                  String.join(".", parts),
                  struct.fields().stream()
                      .map(Types.NestedField::name)
                      .collect(Collectors.joining(", "))));
    }
    return field;
  }
}
