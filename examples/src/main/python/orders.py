"""Orders through the DataFrame API: tables by path and by name, upserts, a merge and a stream."""

import tempfile

from pyspark.sql import SparkSession, functions as F

scratch = tempfile.TemporaryDirectory()
folder = scratch.name

spark = (
    SparkSession.builder.config("spark.sql.extensions", "dev.winnow.spark.WinnowExtensions")
    .config("spark.sql.catalog.winnow", "dev.winnow.spark.WinnowCatalog")
    .config("spark.sql.catalog.winnow.warehouse", f"{folder}/warehouse")
    .config("spark.sql.shuffle.partitions", 2)
    .getOrCreate()
)
spark.sparkContext.setLogLevel("ERROR")

orders = spark.range(30_000).selectExpr(
    "id", "id % 1000 AS customer", "date_add(DATE '2026-03-01', int(id % 3)) AS day"
)

# A table by its path needs none of the settings above.
path = f"{folder}/orders"
orders.write.format("winnow").partitionBy("day").option("clustering_key", "customer").save(path)
of_customer = spark.read.format("winnow").load(path).where("customer = 42")
print("orders of customer 42:", of_customer.count())

# Replace one day.
corrected = orders.where("day = '2026-03-01' AND customer <> 42")
corrected.write.format("winnow").mode("overwrite").option("replaceWhere", "day = '2026-03-01'").save(path)
print("after the correction:", spark.read.format("winnow").load(path).where("customer = 42").count())

# With a primary key, an append can be an upsert.
users = spark.sql("VALUES (1L, 'basic'), (2L, 'basic') AS users (id, plan)")
changes = spark.sql("VALUES (2L, 'pro'), (3L, 'basic') AS changes (id, plan)")
path = f"{folder}/users"
users.write.format("winnow").option("primary_key", "id").save(path)
changes.write.format("winnow").option("on_conflict", "update").mode("append").save(path)
print("upserted:", sorted(map(tuple, spark.read.format("winnow").load(path).collect())))

# A merge works with or without a key.
spark.sql("CREATE NAMESPACE winnow.db")
users.writeTo("winnow.db.users").using("winnow").create()
changes.mergeInto("winnow.db.users", F.expr("users.id = changes.id")).whenMatched().updateAll().merge()
print("merged:", sorted(map(tuple, spark.table("winnow.db.users").collect())))

# Stream one table into running totals in another.
orders.writeTo("winnow.db.orders").using("winnow").create()
spark.sql("CREATE TABLE winnow.db.totals (customer BIGINT PRIMARY KEY, count BIGINT) USING winnow")
stream = (
    spark.readStream.table("winnow.db.orders")
    .groupBy("customer")
    .count()
    .writeStream.outputMode("update")
    .option("checkpointLocation", f"{folder}/checkpoint")
    .trigger(availableNow=True)
    .toTable("winnow.db.totals")
)
stream.awaitTermination()
print("streamed total of customer 42:", spark.table("winnow.db.totals").where("customer = 42").first()["count"])

spark.stop()
scratch.cleanup()
