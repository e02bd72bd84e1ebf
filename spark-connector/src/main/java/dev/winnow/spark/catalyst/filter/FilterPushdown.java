package dev.winnow.spark.catalyst.filter;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.internal.connector.SupportsPushDownCatalystFilters;
import scala.collection.immutable.Seq;

/** The part of a scan builder that takes over a query's predicates, to evaluate them exactly. */
public abstract class FilterPushdown implements SupportsPushDownCatalystFilters {
  private final FilterTranslator translator;
  private final List<Filter> filters = new ArrayList<>();
  private final List<Expression> accepted = new ArrayList<>();

  protected FilterPushdown(Schema schema) {
    this.translator = new FilterTranslator(schema);
  }

  @Override
  public final Seq<Expression> pushFilters(Seq<Expression> conjuncts) {
    List<Expression> left = new ArrayList<>();
    for (Expression conjunct : asJava(conjuncts)) {
      Filter filter = translator.translate(conjunct);
      // What stays with Spark may be there to keep rows from a later expression that fails on them.
      if (filter == null || (!left.isEmpty() && isComputed(filter))) {
        left.add(conjunct);
      } else {
        filters.add(filter);
        accepted.add(conjunct);
      }
    }
    return Seqs.of(left);
  }

  /** Spark only logs these, and its V2 predicates cannot express most of ours. */
  @Override
  public final Predicate[] pushedFilters() {
    return new Predicate[0];
  }

  protected final Filter filter() {
    return Filter.and(filters);
  }

  /** The predicates that were taken over. */
  protected final Conditions conditions() {
    return new Conditions(List.copyOf(accepted));
  }

  private static boolean isComputed(Filter filter) {
    return filter.leaves().anyMatch(leaf -> leaf.term() instanceof Term.Expression);
  }
}
