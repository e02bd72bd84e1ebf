package dev.winnow.format.vector;

import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Draws schemas, and vectors of awkward values for them, from a seed. */
public final class RandomVectors {
  private static final List<String> ATOMIC_TYPES =
      List.of(
          ("boolean;int;long;float;double;date;time;timestamp;timestamptz;timestamp_ns;string;string;"
                  + "binary;uuid;fixed[3];decimal(9,2);decimal(18,0);decimal(19,4);decimal(38,10)")
              .split(";"));
  private static final double[] EDGE_DOUBLES = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE
  };
  private static final List<String> TEXT_PIECES =
      List.of("a", "b", "z", " ", "\0", "é", "語", "\uD7FF", "\uFFFF", "😀", "\uDBFF\uDFFF");
  private static final double[] NULL_SHARES = {0, 0, 0.002, 0.1, 0.5, 0.98, 1};

  private final Random random;
  private int lastId;

  public RandomVectors(long seed) {
    this.random = new Random(seed);
    random.nextLong();
  }

  /** One to five columns, nested up to the depth; zero gives atomic columns only. */
  public Schema schema(int depth) {
    return new Schema(fields(1 + random.nextInt(5), depth));
  }

  public List<Vector> columns(Schema schema, int rowCount) {
    return schema.columns().stream().map(field -> vector(field, rowCount)).toList();
  }

  /** Each vector has its own share of nulls, number of distinct values and length of runs. */
  public Vector vector(Types.NestedField field, int rowCount) {
    VectorBuilder builder = VectorBuilder.of(field.type());
    Runnable appender = appender(field, builder);
    for (int row = 0; row < rowCount; row++) {
      appender.run();
    }
    return builder.build();
  }

  /** The same values, with about half of the atomic vectors dictionary-encoded. */
  public Vector withDictionaries(Vector vector) {
    if (vector instanceof StructVector structs) {
      List<Vector> fields = structs.fields().stream().map(this::withDictionaries).toList();
      return new StructVector(vector.size(), vector.nulls(), fields);
    }
    if (vector instanceof ListVector lists) {
      Vector elements = withDictionaries(lists.elements());
      return new ListVector(vector.size(), vector.nulls(), lists.offsets(), elements);
    }
    Vector coded = random.nextBoolean() ? Dictionaries.encode(vector) : null;
    return coded == null ? vector : coded;
  }

  /** Ascending rows: all, most, few or none of those in some range. */
  public int[] selection(int rowCount) {
    double share = new double[] {1, 1, 0.9, 0.3, 0.01}[random.nextInt(5)];
    int from = random.nextBoolean() ? 0 : random.nextInt(rowCount + 1);
    int to = random.nextBoolean() ? rowCount : random.nextInt(from, rowCount + 1);
    return IntStream.range(from, to).filter(row -> random.nextDouble() < share).toArray();
  }

  /** A value of an atomic type, often an extreme one. A string may be invalid UTF-8. */
  public Value value(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> Value.of(random.nextBoolean());
      case INTEGER, DATE -> Value.of(integer(Integer.SIZE));
      case FLOAT -> Value.of(SortableDouble.encode((float) floating()));
      case DOUBLE -> Value.of(SortableDouble.encode(floating()));
      case DECIMAL -> IcebergValues.ofUnscaled(type, digits((Types.DecimalType) type));
      case STRING -> random.nextInt(20) == 0 ? bytes(length()) : text(length());
      case BINARY -> bytes(length());
      case UUID -> bytes(16);
      case FIXED -> bytes(((Types.FixedType) type).length());
      default -> Value.of(integer(Long.SIZE));
    };
  }

  /** The rows in a form that compares by value: null, a {@link Value}, or a list of such. */
  public static List<Object> rows(Vector vector) {
    return IntStream.range(0, vector.size()).mapToObj(row -> row(vector, row)).toList();
  }

  public static Object row(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    if (vector instanceof StructVector structs) {
      return structs.fields().stream().map(field -> row(field, row)).toList();
    }
    if (vector instanceof ListVector lists) {
      return IntStream.range(lists.offsets()[row], lists.offsets()[row + 1])
          .mapToObj(element -> row(lists.elements(), element))
          .toList();
    }
    return vector.value(row);
  }

  private List<Types.NestedField> fields(int count, int depth) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int id = ++lastId;
      fields.add(
          random.nextInt(4) > 0
              ? Types.NestedField.optional(id, "c" + id, type(depth))
              : Types.NestedField.required(id, "c" + id, type(depth)));
    }
    return fields;
  }

  private Type type(int depth) {
    boolean isOptional = random.nextBoolean();
    return switch (depth == 0 ? -1 : random.nextInt(10)) {
      case 0, 1 -> Types.StructType.of(fields(random.nextInt(4), depth - 1));
      case 2, 3 ->
          isOptional
              ? Types.ListType.ofOptional(++lastId, type(depth - 1))
              : Types.ListType.ofRequired(++lastId, type(depth - 1));
      case 4 ->
          isOptional
              ? Types.MapType.ofOptional(++lastId, ++lastId, type(0), type(depth - 1))
              : Types.MapType.ofRequired(++lastId, ++lastId, type(0), type(depth - 1));
      case 5 -> Types.VariantType.get();
      default -> Types.fromPrimitiveString(ATOMIC_TYPES.get(random.nextInt(ATOMIC_TYPES.size())));
    };
  }

  private Runnable appender(Types.NestedField field, VectorBuilder builder) {
    if (field.type().typeId() == Type.TypeID.UNKNOWN) {
      return builder::appendNull;
    }
    double nullShare = field.isOptional() ? NULL_SHARES[random.nextInt(NULL_SHARES.length)] : 0;
    Runnable values = valueAppender(field.type(), builder);
    return () -> {
      if (random.nextDouble() < nullShare) {
        builder.appendNull();
      } else {
        values.run();
      }
    };
  }

  private Runnable valueAppender(Type type, VectorBuilder builder) {
    if (builder instanceof VectorBuilder.Structs structs) {
      Types.NestedField part = Types.NestedField.required(0, "part", Types.BinaryType.get());
      return structAppender(
          type.isVariantType() ? List.of(part, part) : type.asNestedType().fields(), structs);
    }
    if (builder instanceof VectorBuilder.Lists lists) {
      Runnable elements =
          type.isMapType()
              ? valueAppender(type, lists.elements())
              : appender(type.asListType().fields().get(0), lists.elements());
      int lengths = 1 + random.nextInt(5);
      return () -> {
        IntStream.range(0, random.nextInt(lengths)).forEach(i -> elements.run());
        lists.endList();
      };
    }
    int distinct = new int[] {1, 3, 40, 700, Integer.MAX_VALUE}[random.nextInt(5)];
    int runLength = random.nextBoolean() ? 1 : 30;
    List<Value> drawn = new ArrayList<>();
    int[] current = {-1};
    return () -> {
      if (current[0] < 0 || random.nextInt(runLength) == 0) {
        current[0] = Math.min(drawn.size(), random.nextInt(distinct));
      }
      if (current[0] == drawn.size()) {
        drawn.add(value(type));
      }
      builder.appendValue(drawn.get(current[0]));
    };
  }

  private Runnable structAppender(List<Types.NestedField> fields, VectorBuilder.Structs structs) {
    List<Runnable> appenders =
        IntStream.range(0, fields.size())
            .mapToObj(i -> appender(fields.get(i), structs.fields().get(i)))
            .toList();
    return () -> {
      appenders.forEach(Runnable::run);
      structs.endStruct();
    };
  }

  private long integer(int bits) {
    long least = -1L << (bits - 1);
    return switch (random.nextInt(20)) {
      case 0 -> least;
      case 1 -> ~least;
      default -> random.nextLong() >> random.nextInt(Long.SIZE - bits, Long.SIZE);
    };
  }

  private double floating() {
    return random.nextInt(6) == 0
        ? EDGE_DOUBLES[random.nextInt(EDGE_DOUBLES.length)]
        : random.nextGaussian() * 1000;
  }

  private BigInteger digits(Types.DecimalType type) {
    BigInteger greatest = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
    BigInteger size =
        new BigInteger(random.nextInt(greatest.bitLength() + 8), random).min(greatest);
    return random.nextBoolean() ? size : size.negate();
  }

  private int length() {
    return random.nextInt(random.nextInt(10) == 0 ? 150 : 12);
  }

  private Value text(int length) {
    StringBuilder text = new StringBuilder();
    int pieces = random.nextBoolean() ? 3 : TEXT_PIECES.size();
    random.ints(length, 0, pieces).forEach(piece -> text.append(TEXT_PIECES.get(piece)));
    return Value.of(text.toString());
  }

  private Value bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return Value.of(bytes);
  }
}
