package dev.winnow.spark.catalyst;

import java.util.Collections;
import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Makes the immutable Scala sequences that Catalyst takes. */
public final class Seqs {
  private Seqs() {}

  public static <T> Seq<T> of(List<? extends T> items) {
    return CollectionConverters.asScala(Collections.<T>unmodifiableList(items)).toList();
  }
}
