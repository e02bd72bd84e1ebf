package dev.winnow.writer.history;

import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the shapes of tables' queries, for any number of applications at once. Each adds immutable
 * files to a table's folder. Once there are many, one merges them into the next numbered summary:
 * only one can create that, and it names what it holds, so no run is counted twice.
 */
public final class ShapeFolder {
  private static final Logger LOG = LoggerFactory.getLogger(ShapeFolder.class);
  private static final Duration RETENTION = Duration.ofDays(90);
  private static final int MAX_FILES = 16;
  private static final int MAX_JSON_BYTES = 16 << 20;
  private static final int FOLDERS_A_SWEEP = 4;
  private static final String SUMMARY = "summary-";
  private static final String SUFFIX = ".json.gz";
  private static final Pattern TABLE =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8}");
  private static final Pattern FILE =
      Pattern.compile("(summary-\\d{12}|runs-" + TABLE.pattern() + ")\\.json\\.gz");

  private final FileStore store;
  private final String root;

  /** One file: its runs, and the names of the files that it replaces. */
  record Content(List<Runs> runs, List<String> merged) {
    Content {
      runs = List.copyOf(runs);
      merged = List.copyOf(merged);
    }
  }

  public ShapeFolder(Storage storage, String root) {
    this.store = FileStore.of(storage, root);
    this.root = root;
  }

  /** What all applications have stored of the table with this UUID. */
  public List<Runs> read(String table) {
    List<String> names = files(table);
    while (true) {
      List<Runs> runs = read(table, names);
      List<String> after = files(table);
      // A merge may have taken files away meanwhile.
      if (after.containsAll(names)) {
        return runs;
      }
      names = after;
    }
  }

  public void add(String table, List<Runs> runs) {
    store.createFolder(folder(table));
    create(table, "runs-" + UUID.randomUUID() + SUFFIX, new Content(runs, List.of()));
    List<String> names = files(table);
    if (names.size() >= MAX_FILES) {
      merge(table, names);
    }
    sweep();
  }

  private void merge(String table, List<String> names) {
    String newest = names.get(0);
    long number = newest.startsWith(SUMMARY) ? Long.parseLong(newest.replaceAll("\\D", "")) : 0;
    String summary = String.format(Locale.ROOT, "%s%012d%s", SUMMARY, number + 1, SUFFIX);
    Content content = new Content(read(table, names), names);
    if (files(table).containsAll(names) && create(table, summary, content)) {
      names.forEach(name -> store.deleteTree(folder(table) + "/" + name));
    }
  }

  /** Looks at a few tables' folders, so that those of dropped tables go in time. */
  private void sweep() {
    List<String> tables = names(root, TABLE, true);
    Collections.shuffle(tables);
    Instant oldest = Instant.now().minus(RETENTION);
    for (String table : tables.subList(0, Math.min(FOLDERS_A_SWEEP, tables.size()))) {
      List<String> files = files(table).stream().map(name -> folder(table) + "/" + name).toList();
      Predicate<String> isOld =
          file -> Objects.requireNonNullElse(store.modifiedAt(file), Instant.MAX).isBefore(oldest);
      if (!files.isEmpty() && files.stream().allMatch(isOld)) {
        files.forEach(store::deleteTree);
        store.deleteIfEmpty(folder(table));
      }
    }
  }

  private List<Runs> read(String table, List<String> names) {
    List<Runs> runs = new ArrayList<>();
    Set<String> merged = new HashSet<>();
    boolean hasSummary = false;
    for (String name : names) {
      boolean isSummary = name.startsWith(SUMMARY);
      Content content =
          merged.contains(name) || (isSummary && hasSummary)
              ? null
              : parse(folder(table) + "/" + name);
      if (content != null) {
        hasSummary |= isSummary;
        runs.addAll(content.runs());
        merged.addAll(content.merged());
      }
    }
    long oldest = Instant.now().minus(RETENTION).toEpochMilli();
    return Runs.merge(runs.stream().filter(each -> each.lastMillis() >= oldest));
  }

  /** The summaries first, from the newest. */
  private List<String> files(String table) {
    return names(folder(table), FILE, false).stream().sorted(Comparator.reverseOrder()).toList();
  }

  private List<String> names(String folder, Pattern pattern, boolean ofFolders) {
    return store.list(folder).stream()
        .filter(entry -> entry.isFolder() == ofFolders && pattern.matcher(entry.name()).matches())
        .map(FileStore.Entry::name)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String folder(String table) {
    return root + "/" + UUID.fromString(table);
  }

  /** Null for a file that is gone or damaged. */
  private @Nullable Content parse(String location) {
    byte[] bytes = store.read(location);
    if (bytes == null) {
      return null;
    }
    try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return JsonUtil.mapper()
          .readerFor(Content.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readValue(json.readNBytes(MAX_JSON_BYTES));
    } catch (IOException e) {
      LOG.warn("The query history in {} is damaged, and is left out: {}", location, e.toString());
      return null;
    }
  }

  private boolean create(String table, String name, Content content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream json = new GZIPOutputStream(bytes)) {
      JsonUtil.mapper().writeValue(json, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return store.createAtomically(folder(table) + "/" + name, bytes.toByteArray());
  }
}
