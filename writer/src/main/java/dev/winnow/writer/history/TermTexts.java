package dev.winnow.writer.history;

import dev.winnow.format.filter.Term;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an engine knows of the expressions in one table's queries. */
public interface TermTexts {
  /** Whether it can be written so that an index on the text holds the same term. */
  boolean canIndex(Term.Expression expression);

  boolean hasConstants(Term.Expression expression);

  /** The term of a stored text, whose fields are placeholders; null if it makes no sense now. */
  @Nullable Term parse(String sql, List<Integer> fieldIds);
}
