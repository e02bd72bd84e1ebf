package dev.winnow.spark.catalyst.filter;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/** The settings that Spark's expressions look up as they run, and so do not show in their trees. */
public final class ValueSettings {
  /** Settings by a part of their names, and the operations that read them, likewise. */
  private record Family(Pattern settings, Pattern operations) {
    Family(String settings, String operations) {
      this(
          Pattern.compile("^spark\\.sql\\..*(" + settings + ")", Pattern.CASE_INSENSITIVE),
          Pattern.compile(operations));
    }
  }

  private static final List<Family> FAMILIES =
      List.of(
          new Family("timeParserPolicy", "Time|Date|Cast|Json|Csv|Xml"),
          new Family("json|csv|variant\\.|CorruptRecord", "Json|Csv|Xml|Variant"),
          new Family("binaryOutputStyle", "Csv|Pretty"),
          new Family("caseMappings", "Lower|Upper|InitCap"),
          new Family("mapKey", "CreateMap|MapFrom|MapConcat|ToMap|TransformKeys"),
          new Family("castComplexTypesToString", "Cast"),
          new Family("collationAwareHash", "Hash"),
          new Family("EmptyRegexSplit", "Split"),
          new Family("nullInEmptyList", "In\\(|InSet"),
          new Family("ArraySort", "ArraySort"));

  private ValueSettings() {}

  /** Those that are set at present, in name order. */
  public static Map<String, String> current() {
    return set(FAMILIES);
  }

  /** Those that are set and bear on an expression, given the text of its {@link Identity}. */
  static Map<String, String> readBy(CharSequence operations) {
    return set(
        FAMILIES.stream()
            .filter(family -> family.operations().matcher(operations).find())
            .toList());
  }

  private static Map<String, String> set(List<Family> families) {
    Map<String, String> set =
        new TreeMap<>(CollectionConverters.asJava(SQLConf.get().getAllConfs()));
    set.keySet()
        .removeIf(
            name -> families.stream().noneMatch(family -> family.settings().matcher(name).find()));
    return set;
  }
}
