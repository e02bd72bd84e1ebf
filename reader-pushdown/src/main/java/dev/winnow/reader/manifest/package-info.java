/**
 * A snapshot's files, with their bounds and deletes, from Iceberg's manifests. Imports only query.
 */
@NullMarked
package dev.winnow.reader.manifest;

import org.jspecify.annotations.NullMarked;
