/**
 * Reads Winnow tables from any Java program, with no Spark; start at {@link
 * dev.winnow.api.TableReader}. Its signatures use only its own types and the JDK's.
 */
@NullMarked
package dev.winnow.api;

import org.jspecify.annotations.NullMarked;
