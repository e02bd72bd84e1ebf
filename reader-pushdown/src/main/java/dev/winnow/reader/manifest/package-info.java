/**
 * A snapshot's files, with their bounds and deletes, from Iceberg's manifests. Imports no other
 * reader package.
 */
@NullMarked
package dev.winnow.reader.manifest;

import org.jspecify.annotations.NullMarked;
