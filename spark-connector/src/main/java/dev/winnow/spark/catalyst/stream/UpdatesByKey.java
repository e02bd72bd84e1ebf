package dev.winnow.spark.catalyst.stream;

import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;

/** Lets a write builder take the output mode update, which {@link MicroBatch} makes an upsert. */
public interface UpdatesByKey extends SupportsStreamingUpdateAsAppend {}
