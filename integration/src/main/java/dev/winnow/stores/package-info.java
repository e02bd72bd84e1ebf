/** An S3 server on this machine's loopback address, for the tests of stores and the benchmark. */
@NullMarked
package dev.winnow.stores;

import org.jspecify.annotations.NullMarked;
