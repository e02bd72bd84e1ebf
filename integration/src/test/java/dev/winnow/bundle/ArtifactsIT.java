package dev.winnow.bundle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Looks into the files that {@code mvn install} publishes. */
class ArtifactsIT {
  private static final String SHADED = "dev/winnow/shaded/";

  /** The bundle's files by name, with a character for each byte. */
  private static Map<String, String> bundle;

  @BeforeAll
  static void open() throws IOException {
    bundle = files(Bundle.JAR);
  }

  @Test
  void bundleHoldsNoClassThatCouldClashWithAnotherJar() {
    assertThat(classes())
        .contains("dev/winnow/spark/WinnowCatalog.class")
        .allMatch(name -> name.startsWith("dev/winnow/"))
        .noneMatch(name -> name.matches(".*/org/apache/(parquet|hadoop|spark)/.*"));
  }

  /** Relocation misses the signatures that a serializable lambda keeps as strings. */
  @Test
  void noSerializableLambdaNamesARelocatedClass() {
    Pattern unrelocated =
        Pattern.compile(
            "L(org/apache/(iceberg|avro)|org/roaringbitmap|com/fasterxml|com/github/benmanes)/");
    assertThat(bundle.keySet()).noneMatch(name -> unrelocated.matcher(bundle.get(name)).find());
  }

  @Test
  void noClassThatWasLeftOutIsCalledByOneThatWasKept() {
    Set<String> named = new TreeSet<>();
    classes().forEach(name -> find(bundle.get(name), SHADED + "[\\w/$-]+").forEach(named::add));
    assertThat(named).isNotEmpty().allMatch(name -> bundle.containsKey(name + ".class"));
  }

  /** A library that another one carries within it needs a notice of its own. */
  @Test
  void noticeListsExactlyTheLibrariesInTheBundle() {
    List<String> listed =
        find(bundle.get("META-INF/NOTICE"), "(?<=Package: )\\S+")
            .map(name -> name.replace('.', '/') + "/")
            .toList();
    Set<String> found = new TreeSet<>();
    for (String name : classes().filter(each -> each.startsWith(SHADED)).toList()) {
      String original = name.substring(SHADED.length());
      found.add(
          listed.stream()
              .filter(original::startsWith)
              .filter(
                  prefix ->
                      !original.substring(prefix.length()).matches("(.*/)?(shaded|relocated)/.*"))
              .max(Comparator.comparing(String::length))
              .orElse(original.substring(0, original.lastIndexOf('/') + 1)));
    }
    assertThat(found).containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  void noticeNamesExactlyTheLicenceFilesInTheBundle() {
    String notice = bundle.get("META-INF/NOTICE");
    List<String> lists = find(notice, "(?<=Files: )(.+\\R)+").toList();
    assertThat(lists).hasSameSizeAs(find(notice, "Package: ").toList());
    assertThat(
            lists.stream()
                .flatMap(list -> Arrays.stream(list.strip().split("\\s+")))
                .map(name -> "META-INF/" + name))
        .hasSameElementsAs(
            bundle.keySet().stream()
                .filter(name -> name.matches("(?i).*(licen[sc]e|notice).*"))
                .filter(name -> !name.equals("META-INF/NOTICE"))
                .toList());
  }

  @Test
  void installedJarIsTheBundleAndItsPomPullsNothing() {
    assertThat(Bundle.sibling(".jar")).hasSameBinaryContentAs(Bundle.JAR);
    assertThat(Bundle.sibling(".pom"))
        .content()
        .contains("<version>" + Bundle.version() + "</version>", "<license>")
        .doesNotContain("<parent>", "<dependency>", "<repository>");
  }

  @Test
  void sourcesAreThoseOfWinnowsOwnClasses() throws IOException {
    assertThat(files(Bundle.sibling("-sources.jar")).keySet())
        .filteredOn(name -> name.endsWith(".java"))
        .hasSameElementsAs(
            classes()
                .filter(name -> !name.startsWith(SHADED))
                .map(name -> name.replaceAll("(\\$.*)?\\.class", ".java"))
                .toList());
  }

  @Test
  void javadocShowsOnlyThePublicApi() throws IOException {
    assertThat(files(Bundle.sibling("-javadoc.jar")).keySet())
        .filteredOn(name -> name.matches("dev/winnow/.*/[A-Z][\\w.]*\\.html"))
        .containsExactlyInAnyOrder(
            "dev/winnow/api/Condition.html",
            "dev/winnow/api/Row.html",
            "dev/winnow/api/TableReader.html",
            "dev/winnow/spark/WinnowCatalog.html",
            "dev/winnow/spark/WinnowExtensions.html",
            "dev/winnow/spark/WinnowSessionCatalog.html");
  }

  @ParameterizedTest
  @ValueSource(strings = {".jar", "-sources.jar", "-javadoc.jar"})
  void noJarHoldsAPathOfTheMachineThatBuiltIt(String ending) throws IOException {
    Map<String, String> files = files(Bundle.sibling(ending));
    for (Path path :
        List.of(
            Page.ROOT.resolve("spark-connector"),
            Page.ROOT.resolve("reader-pushdown"),
            Path.of(System.getProperty("user.home"), ".m2"),
            Path.of(System.getProperty("java.home")))) {
      assertThat(files.keySet()).noneMatch(name -> files.get(name).contains(path.toString()));
    }
  }

  private static Stream<String> classes() {
    return bundle.keySet().stream().filter(name -> name.endsWith(".class"));
  }

  private static Stream<String> find(String text, String pattern) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group());
  }

  private static Map<String, String> files(Path path) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (JarFile jar = new JarFile(path.toFile())) {
      for (JarEntry entry : jar.stream().filter(each -> !each.isDirectory()).toList()) {
        files.put(
            entry.getName(), new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
      }
    }
    return files;
  }
}
