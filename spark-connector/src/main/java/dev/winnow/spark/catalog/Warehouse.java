package dev.winnow.spark.catalog;

import dev.winnow.format.store.FileStore;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A folder in which each namespace and each managed table is a folder. A table that lives elsewhere
 * is a small file that holds its location.
 */
public final class Warehouse implements Registry {
  private static final Pattern USABLE_NAME =
      Pattern.compile("[^./\\\\:\\p{Cntrl}][^/\\\\:\\p{Cntrl}]{0,199}");
  private static final Pattern LINK = Pattern.compile("\\.(.+)\\.location");
  private static final String PROPERTIES = ".namespace.json";

  private final String root;

  public Warehouse(String path) {
    this.root = SessionStorage.qualify(path).replaceFirst("/+$", "");
  }

  @Override
  public @Nullable Place guess(Identifier name) {
    return isUsable(name.namespace()) && isUsable(name.name()) ? managed(name) : null;
  }

  @Override
  public @Nullable Place find(Identifier name) {
    Place managed = guess(name);
    if (managed == null || managed.table().exists()) {
      return managed;
    }
    byte[] location = files().read(link(name));
    return location == null
        ? null
        : new Place(SessionStorage.table(MarkerFile.location(link(name), location)), false);
  }

  @Override
  public Place managedPlace(Identifier name) throws NoSuchNamespaceException {
    requireNamespace(name.namespace());
    requireUsable(name.name());
    if (files().identity(folder(name) + "/" + PROPERTIES) != null) {
      throw new IllegalArgumentException(name + " is a namespace; give the table another name");
    }
    return managed(name);
  }

  @Override
  public void register(Identifier name, Place place) throws TableAlreadyExistsException {
    if (!place.isManaged()
        && !files()
            .createAtomically(
                link(name), MarkerFile.ofLocation(link(name), place.table().location()))) {
      throw new TableAlreadyExistsException(name);
    }
  }

  @Override
  public void unregister(Identifier name) {
    files().deleteTree(link(name));
  }

  public List<Identifier> tables(String[] namespace) throws NoSuchNamespaceException {
    requireNamespace(namespace);
    return files().list(folder(namespace)).stream()
        .map(entry -> Identifier.of(namespace, LINK.matcher(entry.name()).replaceFirst("$1")))
        .distinct()
        .filter(name -> guess(name) != null)
        .filter(name -> managed(name).table().exists() || files().identity(link(name)) != null)
        .toList();
  }

  public List<String[]> namespaces(String[] parent) throws NoSuchNamespaceException {
    requireNamespace(parent);
    return files().list(folder(parent)).stream()
        .filter(FileStore.Entry::isFolder)
        .map(FileStore.Entry::name)
        .sorted()
        .map(name -> child(parent, name))
        .filter(this::hasNamespace)
        .toList();
  }

  public boolean hasNamespace(String[] namespace) {
    return namespace.length == 0
        || (isUsable(namespace)
            && files().isFolder(folder(namespace))
            && !isTableFolder(namespace)
            && hasNamespace(Arrays.copyOf(namespace, namespace.length - 1)));
  }

  public void createNamespace(String[] namespace, Map<String, String> properties) {
    Arrays.stream(namespace).forEach(Warehouse::requireUsable);
    for (int length = 1; length <= namespace.length; length++) {
      Identifier prefix =
          Identifier.of(Arrays.copyOf(namespace, length - 1), namespace[length - 1]);
      if (find(prefix) != null) {
        throw new IllegalArgumentException(prefix + " is a table; give the namespace another name");
      }
    }
    setProperties(namespace, properties);
  }

  public Map<String, String> properties(String[] namespace) throws NoSuchNamespaceException {
    requireNamespace(namespace);
    String file = folder(namespace) + "/" + PROPERTIES;
    byte[] stored = files().read(file);
    return stored == null ? new HashMap<>() : MarkerFile.properties(file, stored);
  }

  public void setProperties(String[] namespace, Map<String, String> properties) {
    if (properties.containsKey(SupportsNamespaces.PROP_LOCATION)) {
      throw new UnsupportedOperationException(
          "A namespace is always a folder of the warehouse; give its tables a LOCATION instead");
    }
    String file = folder(namespace) + "/" + PROPERTIES;
    files().overwrite(file, MarkerFile.ofProperties(file, properties));
  }

  /** Removes a namespace that has no table or namespace left. It never deletes others' files. */
  public void removeNamespace(String[] namespace) {
    String folder = folder(namespace);
    for (FileStore.Entry entry : files().list(folder)) {
      if (entry.isFolder() && isTableFolder(child(namespace, entry.name()))) {
        managed(Identifier.of(namespace, entry.name())).folder().delete();
      }
    }
    for (FileStore.Entry entry : files().list(folder)) {
      if (!entry.name().equals(PROPERTIES)) {
        throw new IllegalStateException(
            "Cannot remove "
                + folder
                + ": it holds "
                + entry.name()
                + ", which is not Winnow's; move that away first");
      }
    }
    files().deleteTree(folder + "/" + PROPERTIES);
    files().deleteIfEmpty(folder);
  }

  /** Names are folded to lower case, as in Spark's own catalog, unless the session says not to. */
  public String folder(String... names) {
    String path = Arrays.stream(names).map(name -> "/" + name).collect(Collectors.joining());
    return root + (SQLConf.get().caseSensitiveAnalysis() ? path : path.toLowerCase(Locale.ROOT));
  }

  private String folder(Identifier name) {
    return folder(child(name.namespace(), name.name()));
  }

  private String link(Identifier name) {
    return folder(child(name.namespace(), "." + name.name() + ".location"));
  }

  private Place managed(Identifier name) {
    return new Place(SessionStorage.table(folder(name)), true);
  }

  private boolean isTableFolder(String[] names) {
    Place place = new Place(SessionStorage.table(folder(names)), true);
    return place.table().exists() || place.folder().isClaimed();
  }

  private void requireNamespace(String[] namespace) throws NoSuchNamespaceException {
    if (!hasNamespace(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
  }

  private FileStore files() {
    return SessionStorage.files(root);
  }

  private static String[] child(String[] parent, String name) {
    return Stream.concat(Arrays.stream(parent), Stream.of(name)).toArray(String[]::new);
  }

  private static boolean isUsable(String... names) {
    return Arrays.stream(names).allMatch(name -> USABLE_NAME.matcher(name).matches());
  }

  private static void requireUsable(String name) {
    if (!isUsable(name)) {
      throw new IllegalArgumentException(
          "\""
              + name
              + "\" cannot name a folder of the warehouse; use up to 200 characters, with no /, \\ or : and no dot at the start");
    }
  }
}
