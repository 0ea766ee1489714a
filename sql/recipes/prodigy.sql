-- The multiple-choice and accept-or-reject answers in Prodigy's database, prodigy.db.
--
--   SELECT * FROM crowd_truth('prodigy_votes', 'by=problem');

CREATE TEMP VIEW prodigy_votes AS
WITH answers AS (
  SELECT e.input_hash AS item, d.name AS dataset, CAST(e.content AS TEXT) AS task
  FROM example e
  JOIN link l ON l.example_id = e.id
  JOIN dataset d ON d.id = l.dataset_id
  -- Prodigy files every answer a second time, under its session.
  WHERE NOT d.session
)
-- Multiple choice. The label is NULL if no option was ticked.
SELECT item,
       coalesce(task ->> '_annotator_id', task ->> '_session_id') AS worker,
       chosen.value AS label,
       dataset AS problem,
       task ->> '_timestamp' AS answered
FROM answers LEFT JOIN json_each(task, '$.accept') chosen
WHERE task ->> 'answer' = 'accept' AND json_type(task, '$.accept') = 'array'
UNION ALL
-- Accept or reject: one problem for each proposed label.
SELECT item,
       coalesce(task ->> '_annotator_id', task ->> '_session_id'),
       task ->> 'answer',
       dataset || '/' || (task ->> 'label'),
       task ->> '_timestamp'
FROM answers
WHERE task ->> 'answer' IN ('accept', 'reject')
  AND task ->> 'label' IS NOT NULL AND json_type(task, '$.accept') IS NULL;
