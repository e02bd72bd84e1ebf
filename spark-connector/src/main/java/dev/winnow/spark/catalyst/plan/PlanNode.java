package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.execution.ExplainUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** What a Scala case class would give a physical operator, and its text in EXPLAIN. */
public abstract class PlanNode extends SparkPlan {
  private static final long serialVersionUID = 1L;

  /** The arguments of the only constructor, which Spark calls to copy a node. */
  protected abstract List<Object> arguments();

  /** Lines of the form "label: value". */
  protected abstract List<String> details();

  protected static String listed(Seq<? extends Expression> expressions, int maxFields) {
    return asJava(expressions).stream()
        .limit(maxFields)
        .map(Expression::toString)
        .collect(Collectors.joining(", ", "[", expressions.size() > maxFields ? ", ...]" : "]"));
  }

  /** The attributes without their names and ids. */
  static Seq<Attribute> canonical(Seq<Attribute> attributes) {
    var all = org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(attributes);
    return attributes.map(attribute -> QueryPlan.normalizeExpressions(attribute, all)).toList();
  }

  @Override
  public final AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public final String simpleString(int maxFields) {
    String columns = listed(output(), maxFields);
    return redact((nodeName() + columns + " " + String.join(", ", details())).strip());
  }

  @Override
  public final String verboseStringWithOperatorId() {
    List<String> lines = new ArrayList<>(details());
    lines.add(0, ExplainUtils.generateFieldString("Output", output()));
    return "\n" + formattedNodeName() + "\n" + redact(String.join("\n", lines)) + "\n";
  }

  private String redact(String text) {
    return Utils.redact(conf().stringRedactionPattern(), text);
  }

  @Override
  public final int productArity() {
    return arguments().size();
  }

  @Override
  public final Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof PlanNode node && canEqual(node) && arguments().equals(node.arguments());
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }
}
