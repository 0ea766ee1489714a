-- The label, multi-label and rating questions in Argilla's database, argilla.db.
--
--   SELECT * FROM crowd_truth('argilla_labels', 'by=problem');
--   SELECT * FROM argilla_left_out;

-- A dataset's name is unique only within its workspace, so namesakes get the start of their id.
CREATE TEMP VIEW argilla_questions AS
SELECT q.id, q.dataset_id, q.name, q.settings ->> 'type' AS type,
       d.name || '/' || q.name AS problem,
       q.settings ->> 'type' IN ('label_selection', 'multi_label_selection', 'rating') AS is_class
FROM questions q
JOIN (SELECT id, name || iif(count(*) OVER (PARTITION BY name) > 1, ' #' || substr(id, 1, 8), '')
               AS name
      FROM datasets) d ON d.id = q.dataset_id;

-- A row per tick of a submitted response. The label is NULL if no option was ticked.
CREATE TEMP VIEW argilla_ticks AS
SELECT r.id AS record, coalesce(r.external_id, r.id) AS item, u.username AS worker,
       answer.value AS label, q.id AS question, q.type, q.problem
FROM responses
JOIN records r ON r.id = record_id
LEFT JOIN users u ON u.id = user_id
JOIN argilla_questions q ON q.dataset_id = r.dataset_id
LEFT JOIN json_each([values], '$.' || json_quote(q.name) || '.value') answer
WHERE responses.status = 'submitted' AND is_class;

CREATE TEMP VIEW argilla_votes AS
SELECT item, worker, label, problem FROM argilla_ticks
WHERE label IS NOT NULL OR type = 'multi_label_selection';

-- Each suggesting agent as a worker.
CREATE TEMP VIEW argilla_suggestions AS
SELECT coalesce(record.external_id, record.id) AS item,
       'model ' || coalesce(s.agent, '') AS worker,
       answer.value AS label,
       q.problem
FROM suggestions s
JOIN records record ON record.id = s.record_id
JOIN argilla_questions q ON q.id = s.question_id
LEFT JOIN json_each(s.value) answer
WHERE is_class;

-- The names in argilla_labels: with the workspace for namesakes, and with the dataset for an id
-- that several records have.
CREATE TEMP VIEW argilla_datasets AS
SELECT d.id, iif(count(*) OVER (PARTITION BY d.name) > 1, w.name || '/', '') || d.name AS title
FROM datasets d JOIN workspaces w ON w.id = d.workspace_id;

CREATE TEMP VIEW argilla_records AS
SELECT r.id AS record, title, fields,
       coalesce(iif(count(*) OVER (PARTITION BY external_id) > 1, title || '/', '') || external_id,
                r.id) AS item
FROM records r JOIN argilla_datasets d ON d.id = r.dataset_id;

-- The votes to fit. Each class of a multi-label question is a yes/no problem of its own.
CREATE TEMP VIEW argilla_labels AS
WITH ticks AS MATERIALIZED (SELECT * FROM argilla_ticks),
boxes AS MATERIALIZED (
  SELECT DISTINCT question, label AS box FROM ticks
  WHERE type = 'multi_label_selection' AND label IS NOT NULL
)
SELECT r.item, worker, iif(box IS NULL, label, iif(max(label IS box), 'yes', 'no')) AS label,
       r.title || '/' || q.name || coalesce('/' || box, '') AS problem
FROM ticks
JOIN argilla_records r USING (record)
JOIN questions q ON q.id = ticks.question
LEFT JOIN boxes USING (question)
WHERE coalesce(box, label) IS NOT NULL
GROUP BY record, worker, question, box;

CREATE TEMP VIEW argilla_names AS
SELECT username AS worker, trim(first_name || ' ' || coalesce(last_name, '')) AS name FROM users;

CREATE TEMP VIEW argilla_items AS
SELECT item, group_concat(value, ' | ') FILTER (WHERE value NOT LIKE 'data:%;base64,%') AS text,
       min(value) FILTER (WHERE value LIKE 'http://%' OR value LIKE 'https://%') AS link
FROM argilla_records, json_each(fields)
GROUP BY item;

CREATE TEMP VIEW argilla_left_out AS
SELECT status || ' responses' AS what, count(*) AS count
FROM responses WHERE status <> 'submitted' GROUP BY status
UNION ALL
SELECT iif(is_class, 'blank', type) || ' answers in ' || title || '/' || q.name, count(*)
FROM responses
JOIN records r ON r.id = record_id
JOIN argilla_datasets d ON d.id = r.dataset_id
JOIN argilla_questions q ON q.dataset_id = r.dataset_id
WHERE responses.status = 'submitted' AND type <> 'multi_label_selection'
  AND is_class = ([values] ->> ('$.' || json_quote(q.name) || '.value') IS NULL)
GROUP BY q.id;
