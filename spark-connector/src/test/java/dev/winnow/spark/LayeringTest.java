package dev.winnow.spark;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.ScanPlan;
import dev.winnow.writer.TableWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  /** The main classes of the four modules, found by one class of each. */
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importUrls(
              Stream.of(Storage.class, ScanPlan.class, TableWriter.class, WinnowCatalog.class)
                  .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                  .toList());

  /** What the signatures of DataSource V2 expose, and so any connector must touch. */
  private static final String EXPOSED_BY_DATA_SOURCE_API =
      "org\\.apache\\.spark\\.sql\\.catalyst\\.(InternalRow|ProjectingInternalRow"
          + "|expressions\\.(SpecializedGetters|GenericInternalRow|Unsafe(Row|ArrayData|MapData))"
          + "|util\\.((Generic)?ArrayData|(ArrayBased)?MapData)"
          + "|analysis\\.\\w+Exception)\\$?";

  @Test
  void eachModuleUsesOnlyThoseBeforeIt() {
    Architectures.layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("format")
        .definedBy("dev.winnow.format..")
        .layer("reader")
        .definedBy("dev.winnow.reader..", "dev.winnow.api..")
        .layer("writer")
        .definedBy("dev.winnow.writer..")
        .layer("spark")
        .definedBy("dev.winnow.spark..")
        .whereLayer("format")
        .mayNotAccessAnyLayer()
        .whereLayer("reader")
        .mayOnlyAccessLayers("format")
        .whereLayer("writer")
        .mayOnlyAccessLayers("format", "reader")
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @Test
  void packagesBelowTheConnectorFormNoCycle() {
    slices()
        .matching("dev.winnow.(**)")
        .should()
        .beFreeOfCycles()
        .check(PRODUCT.that(resideOutsideOfPackage("dev.winnow.spark..")));
  }

  @Test
  void onlyTheConnectorKnowsSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.winnow.spark..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..")
        .check(PRODUCT);
  }

  @Test
  void sparkInternalsStayInOnePackage() {
    DescribedPredicate<JavaClass> internal =
        resideInAnyPackage("org.apache.spark.sql.catalyst..", "org.apache.spark.sql.execution..")
            .and(
                DescribedPredicate.describe(
                    "is internal",
                    type ->
                        !type.getBaseComponentType()
                            .getName()
                            .matches(EXPOSED_BY_DATA_SOURCE_API)));
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.winnow.spark.catalyst..")
        .should()
        .dependOnClassesThat(internal)
        .check(PRODUCT);
  }
}
