"""A PySpark job that knows Winnow only by its format name: it has the jar and no settings."""

import sys

from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.config("spark.ui.enabled", "false").getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
path = sys.argv[1] + "/table"

source = spark.range(400_000, numPartitions=4).select(
    "id",
    (F.col("id") % 3).alias("day"),
    (F.col("id") % 5000).alias("user_id"),
    F.concat(F.lit("c"), F.col("id") % 23).alias("country"),
    F.array("id", F.lit(None)).alias("items"),
)
(
    source.write.format("winnow")
    .option("distribution_key", "user_id")
    .option("bucket_count", 4)
    .option("clustering_key", "user_id")
    .partitionBy("day")
    .save(path)
)
(
    source.where("day = 1")
    .write.format("winnow")
    .mode("overwrite")
    .option("partitionOverwriteMode", "dynamic")
    .save(path)
)
table = spark.read.format("winnow").load(path)

is_odd = F.udf(lambda value: value % 2 == 1, "boolean", useArrow=False)
for query in [
    lambda rows: rows.where("user_id = 42"),
    lambda rows: rows.where("country = 'c7' AND id % 1000 < 5").where(is_odd("id")),
    lambda rows: rows.groupBy("country").agg(F.count("*"), F.sum(F.size("items"))),
    lambda rows: rows.orderBy(F.desc("id")).limit(5),
]:
    expected = sorted(query(source).collect())
    assert expected and sorted(query(table).collect()) == expected

assert "Bucket Filter" in table.where("user_id = 42")._jdf.queryExecution().toString()
spark.stop()
print("all checks passed")
