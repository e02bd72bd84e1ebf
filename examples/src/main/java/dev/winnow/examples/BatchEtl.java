package dev.winnow.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.functions.upper;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** A nightly job that cleans one day's CSV export of orders. Running a day again replaces it. */
public final class BatchEtl {
  private BatchEtl() {}

  public static void main(String[] arguments) throws IOException {
    LocalSpark.run(BatchEtl::run);
  }

  private static void run(SparkSession spark, Path folder) {
    spark.sql(
        """
        CREATE TABLE winnow.db.orders (
          order_id BIGINT, customer_id BIGINT, country STRING, amount DECIMAL(10,2), day DATE
        ) USING winnow PARTITIONED BY (day)
        TBLPROPERTIES ('clustering_key' = 'customer_id', 'bitmap_columns' = 'country')""");

    String export = folder.resolve("export").toString();
    makeUpExport(spark, export);
    for (String day : List.of("2026-03-01", "2026-03-02", "2026-03-02")) {
      load(spark, export, day);
    }

    spark
        .sql(
            """
            SELECT day, country, count(*) AS orders, sum(amount) AS revenue
            FROM winnow.db.orders GROUP BY ALL ORDER BY ALL""")
        .show();
    String lookup = "SELECT * FROM winnow.db.orders WHERE customer_id = 4242";
    System.out.printf(
        "Customer 4242 has %d orders, found by reading %d rows%n",
        spark.sql(lookup).count(), Profile.rowsRead(spark, lookup));
  }

  /** There is no need to sort or repartition: Winnow arranges the rows. */
  private static void load(SparkSession spark, String export, String day) {
    spark
        .read()
        .schema("order_id BIGINT, customer_id BIGINT, country STRING, amount STRING, day DATE")
        .option("header", true)
        .csv(export)
        .where(col("day").equalTo(day))
        .withColumn("country", upper(trim(col("country"))))
        .withColumn("amount", col("amount").try_cast("DECIMAL(10,2)"))
        .where("amount IS NOT NULL")
        .write()
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .insertInto("winnow.db.orders");
  }

  /** Two days of 50,000 orders, with untidy countries, and one amount in 1,000 missing. */
  private static void makeUpExport(SparkSession spark, String export) {
    spark
        .sql(
            """
            SELECT id AS order_id, id % 5000 AS customer_id,
                   elt(1 + int(id % 4), 'DE', 'de', 'FR', 'Fr') AS country,
                   if(id % 1000 = 0, 'n/a', concat(id % 4 * 10, '.50')) AS amount,
                   date_add(DATE '2026-03-01', int(id DIV 50000)) AS day
            FROM range(100000)""")
        .write()
        .option("header", true)
        .csv(export);
  }
}
