package dev.winnow.writer.batch;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins vectors of one type end to end, into flat arrays of just the needed size. */
public final class Concatenation {
  private Concatenation() {}

  /** Joins one or more vectors. */
  public static Vector of(List<Vector> parts) {
    List<Vector> flat = parts.stream().map(Vector::flatten).toList();
    int size = Math.toIntExact(flat.stream().mapToLong(Vector::size).sum());
    Vector first = flat.get(0);
    if (first instanceof StructVector struct) {
      List<Vector> fields =
          IntStream.range(0, struct.fields().size()).mapToObj(i -> field(flat, i)).toList();
      return new StructVector(size, nulls(flat, size), fields);
    } else if (first instanceof ListVector) {
      return lists(flat, size);
    }
    return first instanceof LongVector ? longs(flat, size) : bytes(flat, size);
  }

  private static Vector field(List<Vector> structs, int index) {
    return of(structs.stream().map(part -> ((StructVector) part).fields().get(index)).toList());
  }

  private static boolean @Nullable [] nulls(List<Vector> parts, int size) {
    boolean[] joined = null;
    int at = 0;
    for (Vector part : parts) {
      boolean[] nulls = part.nulls();
      if (nulls != null) {
        joined = joined == null ? new boolean[size] : joined;
        System.arraycopy(nulls, 0, joined, at, part.size());
      }
      at += part.size();
    }
    return joined;
  }

  private static Vector longs(List<Vector> parts, int size) {
    long[] values = new long[size];
    int at = 0;
    for (Vector part : parts) {
      System.arraycopy(((LongVector) part).values(), 0, values, at, part.size());
      at += part.size();
    }
    return new LongVector(size, nulls(parts, size), values);
  }

  private static Vector bytes(List<Vector> parts, int size) {
    int[] lengths = new int[size];
    int at = 0;
    for (Vector part : parts) {
      System.arraycopy(((BytesVector) part).lengths(), 0, lengths, at, part.size());
      at += part.size();
    }
    int[] starts = new int[size];
    long total = 0;
    for (int row = 0; row < size; row++) {
      starts[row] = (int) total;
      total += lengths[row];
    }
    byte[] data = new byte[Math.toIntExact(total)];
    at = 0;
    for (Vector part : parts) {
      at = copyValues((BytesVector) part, data, at);
    }
    return new BytesVector(size, nulls(parts, size), data, starts, lengths);
  }

  /** Copies all values end to end, neighbours in one move, and returns where they end. */
  static int copyValues(BytesVector source, byte[] target, int offset) {
    int[] starts = source.starts();
    int[] lengths = source.lengths();
    int at = offset;
    for (int row = 0; row < source.size(); ) {
      int start = starts[row];
      int end = start + lengths[row++];
      while (row < source.size() && starts[row] == end) {
        end += lengths[row++];
      }
      System.arraycopy(source.data(), start, target, at, end - start);
      at += end - start;
    }
    return at;
  }

  private static Vector lists(List<Vector> parts, int size) {
    int[] offsets = new int[size + 1];
    List<Vector> elements = new ArrayList<>();
    int at = 0;
    for (Vector part : parts) {
      ListVector lists = tight((ListVector) part);
      for (int row = 1; row <= lists.size(); row++) {
        offsets[at + row] = offsets[at] + lists.offsets()[row];
      }
      elements.add(lists.elements());
      at += lists.size();
    }
    return new ListVector(size, nulls(parts, size), offsets, of(elements));
  }

  /** The same lists, with no element that belongs to none of them. */
  static ListVector tight(ListVector lists) {
    return lists.offsets()[0] == 0 && lists.offsets()[lists.size()] == lists.elements().size()
        ? lists
        : lists.take(IntStream.range(0, lists.size()).toArray(), lists.size());
  }
}
