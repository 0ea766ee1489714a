-- Argilla's flat export, as JSON or JSON Lines: each question Q has the parallel lists Q.responses,
-- Q.responses.users and Q.responses.status. For Parquet, use the sqlite-crowd command.
--
--   CREATE TABLE argilla_export AS SELECT readfile('export.jsonl') AS content;
--   SELECT * FROM crowd_truth('argilla_export_labels', 'by=problem');
--   SELECT * FROM argilla_export_left_out;

CREATE TEMP VIEW argilla_export_records AS
SELECT value ->> 'id' AS item, value AS record
FROM (SELECT trim(CAST(content AS TEXT), char(10, 13, 32)) AS text FROM argilla_export),
     json_each(iif(text LIKE '[%', text, '[' || replace(text, char(10), ',') || ']'));

-- The export gives no types, so a question's kind is told from its answers.
CREATE TEMP VIEW argilla_export_answers AS
WITH answers AS MATERIALIZED (
  SELECT item, substr(list.key, 1, length(list.key) - length('.responses')) AS question,
         record -> ('$."' || list.key || '.users"') ->> answer.key AS worker,
         coalesce(record -> ('$."' || list.key || '.status"') ->> answer.key, 'submitted')
           AS status,
         answer.type, answer.value
  FROM argilla_export_records, json_each(record) list, json_each(list.value) answer
  WHERE list.key LIKE '%.responses' AND list.type = 'array'
), questions AS MATERIALIZED (
  SELECT question,
         CASE WHEN max(type = 'object' OR type = 'array' AND value GLOB '[[]{*')
                THEN 'ranking or span'
              WHEN max(type = 'array') THEN 'list'
              WHEN count(DISTINCT value) > max(4, 0.8 * count(value)) AND max(instr(value, ' '))
                THEN 'free text'
              ELSE 'class' END AS kind
  FROM answers GROUP BY question
)
SELECT * FROM answers JOIN questions USING (question);

-- The votes to fit. Each class of a multi-label question is a yes/no problem of its own.
CREATE TEMP VIEW argilla_export_labels AS
WITH answers AS MATERIALIZED (SELECT * FROM argilla_export_answers WHERE status = 'submitted'),
boxes AS MATERIALIZED (
  SELECT DISTINCT question, tick.value AS box
  FROM answers, json_each(iif(kind = 'list', answers.value, NULL)) tick
)
SELECT item, worker, value AS label, question AS problem
FROM answers WHERE kind = 'class' AND value IS NOT NULL
UNION ALL
SELECT item, worker, iif(box IN (SELECT value FROM json_each(answers.value)), 'yes', 'no'),
       question || '/' || box
FROM answers JOIN boxes USING (question);

-- The keys of all but the fields have a dot, or are Argilla's own.
CREATE TEMP VIEW argilla_export_items AS
SELECT item, group_concat(value, ' | ') AS text,
       min(value) FILTER (WHERE value LIKE 'http://%' OR value LIKE 'https://%') AS link
FROM argilla_export_records, json_each(record)
WHERE type = 'text' AND NOT instr(key, '.')
  AND key NOT IN ('id', 'status', 'inserted_at', 'updated_at', '_server_id')
GROUP BY item;

CREATE TEMP VIEW argilla_export_left_out AS
SELECT status || ' responses' AS what, count(DISTINCT json_array(item, worker)) AS count
FROM argilla_export_answers WHERE status <> 'submitted' GROUP BY status
UNION ALL
SELECT iif(kind = 'class', 'blank', kind) || ' answers in ' || question, count(*)
FROM argilla_export_answers
WHERE status = 'submitted' AND kind <> 'list' AND (kind = 'class') = (value IS NULL)
GROUP BY question;
