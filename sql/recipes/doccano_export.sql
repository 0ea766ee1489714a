-- doccano's JSONL or JSON export, unzipped: one file per user, with the user's name as the file's.
-- For the zip file itself or the CSV export, use the sqlite-crowd command.
--
--   CREATE TABLE doccano_export AS SELECT name, data AS content FROM fsdir('export');
--   SELECT * FROM crowd_truth('doccano_export_labels', 'by=problem');
--   SELECT * FROM doccano_export_left_out;

-- An intent project has its categories in cats.
CREATE TEMP VIEW doccano_export_examples AS
WITH paths AS (
  SELECT replace(name, '\', '/') AS path, trim(CAST(content AS TEXT), char(10, 13)) AS text
  FROM doccano_export
  WHERE name LIKE '%.jsonl' OR name LIKE '%.json'
), files AS (
  SELECT substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) AS file,  -- no folder
         iif(path LIKE '%.json', text, '[' || replace(text, char(10), ',') || ']') AS examples
  FROM paths
)
SELECT example.value ->> 'id' AS item,
       substr(file, 1, length(rtrim(file, 'jsonlJSONL')) - 1) AS worker,
       coalesce(example.value -> 'cats', example.value -> 'label') AS answer,
       example.value AS example
FROM files, json_each(examples) example;

-- Spans and texts share the key label with the categories. Texts are known by seldom repeating.
CREATE TEMP VIEW doccano_export_entries AS
WITH entries AS MATERIALIZED (
  SELECT item, worker, entry.value AS label, entry.atom
  FROM doccano_export_examples, json_each(answer) entry
)
SELECT item, worker, label,
       CASE WHEN atom IS NULL THEN 'spans'
            WHEN (SELECT count(DISTINCT atom) > max(4, 0.8 * count(*)) AND max(instr(atom, ' '))
                  FROM entries) THEN 'texts'
            ELSE 'category' END AS kind
FROM entries;

-- A row per tick.
CREATE TEMP VIEW doccano_export_votes AS
SELECT item, worker, label FROM doccano_export_entries WHERE kind <> 'spans';

-- The votes to fit. If anyone ticked several categories, each is a yes/no problem of its own.
CREATE TEMP VIEW doccano_export_labels AS
WITH ticks AS MATERIALIZED (SELECT * FROM doccano_export_entries WHERE kind = 'category'),
boxes AS MATERIALIZED (
  SELECT DISTINCT label AS box FROM ticks
  WHERE EXISTS (SELECT 1 FROM ticks GROUP BY item, worker HAVING count(*) > 1)
)
SELECT item, worker, iif(box IS NULL, label, iif(max(label IS box), 'yes', 'no')) AS label,
       coalesce(box, 'label') AS problem
FROM ticks LEFT JOIN boxes
GROUP BY item, worker, box;

CREATE TEMP VIEW doccano_export_items AS
SELECT item, max(coalesce(example ->> 'text', example ->> 'filename', example ->> 'data')) AS text,
       NULL AS link
FROM doccano_export_examples GROUP BY item;

CREATE TEMP VIEW doccano_export_left_out AS
SELECT kind AS what, count(*) AS count
FROM doccano_export_entries WHERE kind <> 'category' GROUP BY kind
UNION ALL
SELECT key, sum(json_array_length(value))
FROM doccano_export_examples, json_each(example)
WHERE key IN ('entities', 'relations', 'bbox', 'segmentation') AND type = 'array' AND value <> '[]'
GROUP BY key
UNION ALL
SELECT 'examples with no label, which only the database tells from unseen ones', count(*)
FROM doccano_export_examples WHERE answer = '[]' GROUP BY answer;
