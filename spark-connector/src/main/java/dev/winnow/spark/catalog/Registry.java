package dev.winnow.spark.catalog;

import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.jspecify.annotations.Nullable;

/** How one catalog remembers which name stands for which folder. */
public interface Registry {
  /** The place of the Winnow table with this name, or null. Its files may be damaged or gone. */
  @Nullable Place find(Identifier name);

  /** Where the table most likely is, found with the least work. There may be none there. */
  default @Nullable Place guess(Identifier name) {
    return find(name);
  }

  /** The folder that a new table of this name gets. Refuses a name that cannot be used. */
  Place managedPlace(Identifier name) throws NoSuchNamespaceException;

  /** Gives a table that has been published its name. */
  void register(Identifier name, Place place) throws TableAlreadyExistsException;

  void unregister(Identifier name);
}
