package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;

/**
 * The outcomes of a three-valued predicate that let a row pass: true or false, and perhaps null.
 */
record Wanted(boolean truth, boolean orNull) {
  static final Wanted TRUE = new Wanted(true, false);

  /** What is wanted of the predicate under a NOT. */
  Wanted negated() {
    return new Wanted(!truth, orNull);
  }

  /** The values that pass, of a test that is true for one set and false for another. */
  ValueSet of(ValueSet whenTrue, ValueSet whenFalse) {
    if (!orNull) {
      return truth ? whenTrue : whenFalse;
    }
    ValueSet failing = truth ? whenFalse : whenTrue;
    return failing.otherValues().withNull(!failing.hasNull());
  }

  /** The values of a BOOLEAN term that pass. */
  ValueSet booleans() {
    return ValueSet.of(Value.of(truth)).withNull(orNull);
  }
}
