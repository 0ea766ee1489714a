-- Toloka's results file, without rejected, skipped, expired and unfinished assignments.
-- Control tasks have their answers in a GOLDEN: column.
--
--   .mode tabs
--   .import assignments.tsv toloka
--   SELECT * FROM crowd_truth('toloka_votes', 'label=OUTPUT:result, gold_column=GOLDEN:result');

-- Without ASSIGNMENT:task_id, rows with equal INPUT: columns are one task, and its item is the
-- number of its first row. A view cannot name columns that it does not know, so this one groups by
-- position: the INPUT: columns come first. It takes up to six, and the command any number.
CREATE TEMP VIEW toloka_tasks AS
WITH columns AS (SELECT cid, name FROM pragma_table_info('toloka')),
padded AS MATERIALIZED (
  SELECT row_number() OVER () AS row, *, 0, 0, 0
  FROM (SELECT DISTINCT * FROM toloka WHERE 'ASSIGNMENT:task_id' NOT IN (SELECT name FROM columns))
), groups(inputs, rows) AS (
  SELECT 1, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded GROUP BY 3)
  UNION ALL
  SELECT 2, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded GROUP BY 3, 4)
  UNION ALL
  SELECT 3, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded GROUP BY 3, 4, 5)
  UNION ALL
  SELECT 4, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded GROUP BY 3, 4, 5, 6)
  UNION ALL
  SELECT 5, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded GROUP BY 3, 4, 5, 6, 7)
  UNION ALL
  SELECT 6, rows FROM (SELECT json_group_array(row) AS rows, * FROM padded
                       GROUP BY 3, 4, 5, 6, 7, 8)
), members AS MATERIALIZED (
  SELECT member.value AS row, rows ->> 0 AS first_row
  FROM groups, json_each(rows) member
  WHERE inputs = (SELECT iif(max(cid) + 1 = count(*), count(*), NULL)
                  FROM columns WHERE name LIKE '%INPUT:%')
)
SELECT first_row, padded.* FROM padded JOIN members USING (row);

-- The last join gives NULL for a column that the file lacks. A file without the status holds the
-- assignments that were chosen for the download.
CREATE TEMP VIEW toloka_votes AS
SELECT coalesce([ASSIGNMENT:task_id], first_row) AS item, [ASSIGNMENT:worker_id] AS worker, toloka.*
FROM toloka
NATURAL LEFT JOIN toloka_tasks
NATURAL LEFT JOIN (SELECT NULL AS [ASSIGNMENT:task_id], NULL AS [ASSIGNMENT:status] WHERE 0)
WHERE coalesce([ASSIGNMENT:status] IN ('SUBMITTED', 'APPROVED'), [ASSIGNMENT:worker_id] <> '');

CREATE TEMP VIEW toloka_left_out AS
SELECT 'answers in ' || lower([ASSIGNMENT:status]) || ' assignments' AS what, count(*) AS count
FROM toloka NATURAL LEFT JOIN (SELECT NULL AS [ASSIGNMENT:status] WHERE 0)
WHERE [ASSIGNMENT:status] NOT IN ('SUBMITTED', 'APPROVED', '') GROUP BY what
UNION ALL
SELECT 'answers with no task: export the task ids too', count(*)
FROM toloka_votes WHERE item IS NULL GROUP BY item;
