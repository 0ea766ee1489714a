-- doccano's JSONL export, unzipped: one file per user, with the user's name as the file's.
--
--   CREATE TABLE doccano_export AS SELECT name, data AS content FROM fsdir('export');
--   SELECT * FROM crowd_truth('doccano_export_votes');

CREATE TEMP VIEW doccano_export_votes AS
WITH files AS (
  SELECT substr(name, length(rtrim(name, replace(name, '/', ''))) + 1) AS file,  -- no folder
         '[' || replace(trim(CAST(content AS TEXT), char(10, 13)), char(10), ',') || ']' AS examples
  FROM doccano_export
  WHERE name LIKE '%.jsonl'
)
SELECT example.value ->> 'id' AS item,
       substr(file, 1, length(file) - length('.jsonl')) AS worker,
       category.value AS label
FROM files, json_each(examples) example, json_each(example.value, '$.label') category;
