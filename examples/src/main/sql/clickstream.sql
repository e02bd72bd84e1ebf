-- A clickstream in spark-sql: lay it out, load it, query it, erase a user and tidy up.
CREATE NAMESPACE IF NOT EXISTS winnow.web;

CREATE OR REPLACE TABLE winnow.web.clicks (
  user_id BIGINT, ts TIMESTAMP NOT NULL, country STRING, session STRING,
  INDEX sessions session TYPE bloom_filter
) USING winnow
TBLPROPERTIES ('distribution_key' = 'user_id', 'bucket_count' = '4', 'clustering_key' = 'user_id, ts');

INSERT INTO winnow.web.clicks
SELECT id % 10000, timestamp_seconds(1772323200 + id), elt(1 + int(id % 4), 'DE', 'FR', 'JP', 'NZ'), md5(string(id))
FROM range(200000);

-- The buckets and the order find a user, the bloom filter a session, and a bitmap counts a country.
SELECT 'clicks of user 42', count(*) FROM winnow.web.clicks WHERE user_id = 42;
SELECT 'owner of a session', user_id FROM winnow.web.clicks WHERE session = md5('31337');
SELECT 'clicks from Japan', count(*) FROM winnow.web.clicks WHERE country = 'JP';

-- What each step of a query leaves to read: table, step, files, rows and detail.
CALL winnow.system.profile(query => 'SELECT * FROM winnow.web.clicks WHERE user_id = 42');

DELETE FROM winnow.web.clicks WHERE user_id = 42;
CALL winnow.system.compact(table => 'web.clicks');
SELECT 'clicks left', count(*) FROM winnow.web.clicks;
