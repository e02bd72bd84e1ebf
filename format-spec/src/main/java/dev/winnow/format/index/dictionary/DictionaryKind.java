package dev.winnow.format.index.dictionary;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.vector.DictionaryVector;
import org.apache.iceberg.types.Type;

/** Keeps the distinct values of a column, so that a file without a passing value is not read. */
public record DictionaryKind() implements IndexKind {
  public static final String NAME = "dictionary";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean serves(Term term, Filter.Leaf leaf) {
    return leaf.isDecidedBy(term);
  }

  @Override
  public boolean pays(TermValues values) {
    return values.vector() instanceof DictionaryVector;
  }

  @Override
  public void build(TermValues values, Zones zones, PartBuilder part) {
    ValuePages.write(values.distinct(), values.hasNull(), part);
  }

  @Override
  public IndexReader read(ByteSource head, Type type, Zones zones) {
    return new DictionaryReader(ValuePages.read(head, type), zones.rowCount());
  }
}
