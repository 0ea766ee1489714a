-- doccano's JSONL or JSON export, unzipped: one file per user, with the user's name as the file's.
-- For the zip file itself or the CSV export, use the sqlite-crowd command. Other kinds of answer
-- are in doccano_export_tags, doccano_export_spans, doccano_export_boxes and doccano_export_text.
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

-- A row per answer of any kind, and a blank one where a worker gave none. A full export lists every
-- example for every user, so a blank is known to be seen only if the worker gave it another kind of
-- answer, or if the users' files list different examples, as in an export of approved ones.
CREATE TEMP VIEW doccano_export_kinds_answers AS
WITH examples AS MATERIALIZED (SELECT * FROM doccano_export_examples),
answers(item, worker, kind, label, x, y, width, height) AS MATERIALIZED (
  SELECT item, worker, iif(kind = 'texts', 'text', 'tags'), label, NULL, NULL, NULL, NULL
  FROM doccano_export_entries WHERE kind <> 'spans'
  UNION ALL
  SELECT item, worker, iif(list.key = 'bbox', 'boxes', 'spans'),
         coalesce(mark.value ->> 'label', mark.value ->> 2),
         coalesce(mark.value ->> 'x', mark.value ->> 'start_offset', mark.value ->> 0),
         mark.value ->> 'y',
         coalesce(mark.value ->> 'width',
                  (mark.value ->> 'end_offset') - (mark.value ->> 'start_offset'),
                  (mark.value ->> 1) - (mark.value ->> 0)),
         mark.value ->> 'height'
  FROM examples, json_each(example) list, json_each(iif(list.type = 'array', list.value, '[]')) mark
  WHERE list.key IN ('label', 'entities', 'bbox') AND mark.type IN ('array', 'object')
), seen AS MATERIALIZED (
  SELECT item, worker,
         (SELECT count(*) < count(DISTINCT item) * count(DISTINCT worker) FROM examples)
           OR count(kind) > 0 AS is_seen
  FROM examples LEFT JOIN answers USING (item, worker) GROUP BY item, worker
)
SELECT * FROM seen CROSS JOIN (SELECT DISTINCT kind FROM answers)
LEFT JOIN answers USING (item, worker, kind);

-- An export does not tell categories from texts, so these two views take both.
CREATE TEMP VIEW doccano_export_tags AS
SELECT item, worker, label FROM doccano_export_kinds_answers
WHERE kind IN ('tags', 'text') AND is_seen;

CREATE TEMP VIEW doccano_export_text AS
SELECT item, worker, label AS text FROM doccano_export_tags WHERE label IS NOT NULL;

CREATE TEMP VIEW doccano_export_spans AS
SELECT item, worker, x AS start, x + width AS "end", label
FROM doccano_export_kinds_answers WHERE kind = 'spans' AND is_seen;

CREATE TEMP VIEW doccano_export_boxes AS
SELECT item, worker, x, y, width, height, label
FROM doccano_export_kinds_answers WHERE kind = 'boxes' AND is_seen;

CREATE TEMP VIEW doccano_export_kinds AS
SELECT kind, NULL AS problem, count(label) AS answers FROM doccano_export_kinds_answers GROUP BY kind;

-- What no view holds.
CREATE TEMP VIEW doccano_export_kinds_left_out AS
SELECT NULL AS kind, what, count FROM doccano_export_left_out
WHERE what IN ('relations', 'segmentation')
UNION ALL
SELECT NULL, 'examples with no label, which only the database tells from unseen ones', count(*)
FROM (SELECT DISTINCT item, worker, is_seen FROM doccano_export_kinds_answers)
WHERE NOT is_seen GROUP BY is_seen;
