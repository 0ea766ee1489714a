-- The multiple-choice and accept-or-reject answers in Prodigy's database, prodigy.db.
-- For the files of prodigy db-out, use the sqlite-crowd command.
--
--   SELECT * FROM crowd_truth('prodigy_labels', 'by=problem');
--   SELECT * FROM prodigy_left_out;

-- Without a named session, the annotator's id is the time at which the server started. The worker
-- is then the first dataset that holds this run, which a later db-merge does not change.
CREATE TEMP VIEW prodigy_answers AS
WITH tasks AS (
  SELECT e.id, e.input_hash AS item, d.id AS dataset_id, d.name AS dataset,
         CAST(e.content AS TEXT) AS task
  FROM example e
  JOIN link l ON l.example_id = e.id
  JOIN dataset d ON d.id = l.dataset_id
  -- Prodigy files every answer a second time, under its session.
  WHERE NOT d.session
), sessions AS (
  SELECT *, coalesce(task ->> '_annotator_id', task ->> '_session_id', dataset) AS session
  FROM tasks
)
SELECT id, item, dataset, task, session,
       first_value(dataset) OVER (PARTITION BY session ORDER BY dataset_id) AS first_dataset,
       session GLOB '*[0-9]-[0-9][0-9]-[0-9][0-9]_[0-9][0-9]-[0-9][0-9]-[0-9][0-9]' AS unnamed,
       CASE WHEN task ->> 'answer' IS 'ignore' THEN 'ignored tasks'
            WHEN json_type(task, '$.accept') = 'array'
              THEN iif(task ->> 'answer' = 'accept', 'choice', 'rejected multiple-choice tasks')
            WHEN task ->> 'answer' IN ('accept', 'reject') AND task ->> 'label' IS NOT NULL
              THEN 'binary'
            ELSE 'tasks with neither options nor a label' END AS kind
FROM sessions;

-- A row per tick, with a NULL label for none. Datasets that hold one person each are one problem,
-- such as 'pets_a+pets_b', if they put the same question about the same input.
CREATE TEMP VIEW prodigy_ticks AS
WITH RECURSIVE answers AS MATERIALIZED (
  SELECT id, item, dataset, task, kind, iif(unnamed, first_dataset, session) AS worker,
         -- A named session is DATASET-NAME.
         CASE WHEN unnamed THEN first_dataset
              WHEN instr(session, first_dataset || '-') = 1
                THEN substr(session, length(first_dataset) + 2)
              ELSE session END AS person,
         iif(kind = 'binary', '/' || (task ->> 'label'), '') AS proposed,
         (SELECT json_group_array(option)
          FROM (SELECT value ->> 'id' AS option FROM json_each(task, '$.options')
                WHERE type = 'object' ORDER BY 1)) AS options
  FROM prodigy_answers WHERE kind IN ('choice', 'binary')
), alone AS MATERIALIZED (
  SELECT DISTINCT dataset, person, item, proposed, options FROM answers
  WHERE dataset IN (SELECT dataset FROM answers GROUP BY dataset HAVING count(DISTINCT person) = 1)
), links AS MATERIALIZED (
  SELECT DISTINCT a.dataset, b.dataset AS other
  FROM alone a JOIN alone b USING (item, proposed, options) WHERE a.person <> b.person
), linked AS (
  SELECT * FROM links
  UNION
  SELECT linked.dataset, links.other FROM linked JOIN links ON links.dataset = linked.other
), pools AS MATERIALIZED (
  SELECT DISTINCT dataset,
         group_concat(other, '+') OVER (PARTITION BY dataset ORDER BY other
           ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS pool
  FROM linked
)
SELECT answers.id AS example, item, worker, person, kind,
       iif(kind = 'binary', task ->> 'answer', chosen.value) AS label,
       coalesce(pool, dataset) || proposed AS problem,
       task ->> '_timestamp' AS answered,
       (chosen.key > 0 OR task ->> '$.config.choice_style' = 'multiple') IS TRUE AS several
FROM answers
LEFT JOIN pools USING (dataset)
LEFT JOIN json_each(task, '$.accept') chosen;

CREATE TEMP VIEW prodigy_votes AS
SELECT item, worker, label, problem, answered FROM prodigy_ticks;

-- The votes to fit. Where several options can be ticked, each is a yes/no problem of its own.
CREATE TEMP VIEW prodigy_labels AS
WITH ticks AS MATERIALIZED (SELECT * FROM prodigy_ticks),
boxes AS MATERIALIZED (
  SELECT DISTINCT problem, label AS box FROM ticks
  WHERE label IS NOT NULL AND problem IN (SELECT problem FROM ticks WHERE several)
)
SELECT item, person AS worker,
       iif(box IS NULL, label, iif(max(label IS box), 'yes', 'no')) AS label,
       problem || coalesce('/' || box, '') AS problem, answered
FROM ticks LEFT JOIN boxes USING (problem)
WHERE coalesce(box, label) IS NOT NULL
GROUP BY example, ticks.problem, box;

CREATE TEMP VIEW prodigy_items AS
SELECT item, max(task ->> 'text') AS text,
       max(iif(task ->> 'image' LIKE 'http%', task ->> 'image', task ->> '$.meta.url')) AS link
FROM prodigy_answers GROUP BY item;

CREATE TEMP VIEW prodigy_left_out AS
SELECT kind || ' in ' || dataset AS what, count(*) AS count
FROM prodigy_answers WHERE kind NOT IN ('choice', 'binary') GROUP BY what
UNION ALL
SELECT 'blank answers in ' || problem, sum(label IS NULL)
FROM prodigy_ticks GROUP BY problem
HAVING max(label IS NULL) AND NOT (max(several) AND count(label));
