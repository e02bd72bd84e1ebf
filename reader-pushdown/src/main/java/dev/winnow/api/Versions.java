package dev.winnow.api;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.key.KeyLookup;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a table's commits, and keeps what lookups need of the newest. Thread-safe. */
final class Versions {
  private final StoredTable stored;
  private volatile @Nullable Version newest;

  Versions(StoredTable stored) {
    this.stored = stored;
  }

  Version current() {
    TableVersion table = stored.current();
    Version known = newest;
    if (known == null || !known.table().equals(table)) {
      known = new Version(table);
      newest = known;
    }
    return known;
  }

  /** One version of the table. */
  static final class Version {
    private final TableVersion table;
    private final List<Term.Column> keyColumns;
    private final List<Literals> keyLiterals;
    private volatile @Nullable KeyLookup lookup;

    private Version(TableVersion table) {
      PrimaryKey key = table.primaryKey();
      this.table = table;
      this.keyColumns = key == null ? List.of() : key.columns();
      this.keyLiterals = keyColumns.stream().map(column -> new Literals(column, table)).toList();
    }

    TableVersion table() {
      return table;
    }

    List<String> keyNames() {
      return keyColumns.stream().map(Term.Column::name).toList();
    }

    KeyLookup.@Nullable Found find(@Nullable Object @Nullable [] key, List<Term.Column> columns) {
      KeyLookup keys = lookup();
      // A lone null arrives in place of the array.
      @Nullable Object[] given = key == null ? new Object[1] : key;
      if (given.length != keyColumns.size()) {
        throw new IllegalArgumentException(
            "The primary key is %s, so get takes %d values, not %d; to find rows by a part of it, use scan"
                .formatted(keyNames(), keyColumns.size(), given.length));
      }
      List<Value> values = new ArrayList<>(given.length);
      for (int i = 0; i < given.length; i++) {
        Object part = given[i];
        if (part == null) {
          throw new IllegalArgumentException(
              "The key's column \""
                  + keyColumns.get(i).name()
                  + "\" is never null; give get a value");
        }
        Value exact = keyLiterals.get(i).place(part).exact();
        if (exact != null) {
          values.add(exact);
        }
      }
      return values.size() < given.length ? null : keys.find(values, columns);
    }

    private KeyLookup lookup() {
      KeyLookup known = lookup;
      if (known == null) {
        known = new KeyLookup(table);
        lookup = known;
      }
      return known;
    }
  }
}
