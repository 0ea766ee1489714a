-- The choices, taxonomies and ratings in Label Studio's database, label_studio.sqlite3.
-- label_studio_kinds.sql adds the other kinds of answer.
--
--   SELECT * FROM crowd_truth('label_studio_labels', 'by=problem, gold_column=gold');
--   SELECT * FROM label_studio_left_out;

-- The imported consensus is known by its model version or, once deleted, by its entries' ids.
CREATE TEMP VIEW label_studio_annotations AS
SELECT id AS annotation, task_id AS task, project_id AS project, completed_by_id AS worker, result,
       was_cancelled AS skipped, ground_truth, updated_at AS answered,
       parent_prediction_id IS NOT NULL AS has_parent,
       (instr(result, '"sqlite-crowd-') OR parent_prediction_id IN (
          SELECT id FROM prediction WHERE model_version LIKE 'sqlite-crowd%')) IS TRUE
         AS from_consensus
FROM task_completion;

-- checkboxes lists the questions that have choice="multiple", or only one option.
CREATE TEMP VIEW label_studio_projects AS
SELECT id AS project,
       iif(count(*) OVER (PARTITION BY title) = 1 AND title <> '', title,
           ltrim(coalesce(title, '') || ' #' || id)) AS title,
       (SELECT json_group_array(question.key)
        FROM json_each(parsed_label_config) question,
             -- The form's XML, cut at each tag.
             json_each('[' || replace(json_quote(replace(label_config, '''', '"')), '<', '","')
                       || ']') tag
        WHERE instr(tag.value, 'name="' || question.key || '"')
          AND question.value ->> 'type' = 'Choices'
          AND (tag.value LIKE '%choice="multiple"%'
               OR json_array_length(question.value, '$.labels') = 1)) AS checkboxes
FROM project;

CREATE TEMP VIEW label_studio_names AS
SELECT id AS worker, coalesce(nullif(trim(first_name || ' ' || last_name), ''), email) AS name
FROM htx_user;

-- The fields that the form shows. A list, such as a document's pages, also gives an item each.
CREATE TEMP VIEW label_studio_items AS
WITH shown AS (
  SELECT t.id AS task, field.type, field.value
  FROM task t JOIN project p ON p.id = t.project_id, json_each(t.data) field
  WHERE instr(p.label_config, '$' || field.key) OR field.key = '$undefined$'
), parts AS (
  SELECT task AS item, value FROM shown
  UNION ALL
  SELECT task || '#' || page.key, page.value
  FROM shown, json_each(iif(shown.type = 'array', shown.value, '[]')) page
)
SELECT item, group_concat(value, ' | ') AS text,
       min(value) FILTER (WHERE value LIKE 'http://%' OR value LIKE 'https://%') AS link
FROM parts
GROUP BY item;

-- Each model version as a worker, but not the imported consensus, which would confirm itself.
CREATE TEMP VIEW label_studio_predictions AS
SELECT coalesce(p.task_id || '#' || (entry.value ->> 'item_index'), p.task_id) AS item,
       'model ' || coalesce(p.model_version, '') AS worker,
       iif(tick.type = 'array', (SELECT group_concat(value, ' > ') FROM json_each(tick.value)),
           tick.value) AS label,
       p.project_id || '/' || (entry.value ->> 'from_name') AS problem
FROM prediction p,
     json_each(p.result) entry,
     json_each(entry.value, '$.value.' || (entry.value ->> 'type')) tick
WHERE entry.value ->> 'type' IN ('choices', 'taxonomy', 'rating')
  AND (SELECT count(*) FROM json_each(entry.value, '$.value')) = 1
  AND coalesce(p.model_version, '') NOT LIKE 'sqlite-crowd%';

CREATE TEMP VIEW label_studio_drafts AS
SELECT task_id AS task FROM tasks_annotationdraft;

-- What label_studio_kinds.sql and the way back read: the database or the export, whichever is last.
DROP VIEW IF EXISTS label_studio_source;
CREATE TEMP VIEW label_studio_source AS
SELECT a.*, title FROM label_studio_annotations a LEFT JOIN label_studio_projects USING (project);
DROP VIEW IF EXISTS label_studio_source_tasks;
CREATE TEMP VIEW label_studio_source_tasks AS
SELECT t.id AS task, t.data, p.parsed_label_config AS form
FROM task t JOIN project p ON p.id = t.project_id
WHERE instr(p.label_config, '<Pairwise');
DROP VIEW IF EXISTS label_studio_source_classes;
CREATE TEMP VIEW label_studio_source_classes AS SELECT * FROM label_studio_classes;
DROP VIEW IF EXISTS label_studio_source_left_out;
CREATE TEMP VIEW label_studio_source_left_out AS SELECT * FROM label_studio_left_out;

-- From here on, label_studio.sql and label_studio_export.sql differ only in the views' prefix.

-- A row per entry of a result. A choice with further keys is about a region, not about the task.
CREATE TEMP VIEW label_studio_entries AS
SELECT annotation, task, project, ground_truth, from_consensus, entry.value AS entry,
       entry.value ->> 'from_name' AS question, entry.value ->> 'type' AS type,
       entry.value ->> 'type' IN ('choices', 'taxonomy', 'rating')
         AND (SELECT count(*) FROM json_each(entry.value, '$.value')) = 1 AS is_class
FROM label_studio_annotations, json_each(result) entry
WHERE NOT skipped AND entry.type = 'object';

-- A row per tick, or with a NULL label for a question that an annotation left blank. A page of a
-- task is an item such as '12#0', and a path is a label such as 'animal > cat'.
CREATE TEMP VIEW label_studio_ticks AS
WITH ticks AS MATERIALIZED (
  SELECT annotation, task, project, question, e.type, entry ->> 'to_name' AS to_name,
         entry ->> 'item_index' AS page, tick.key AS place,
         iif(tick.type = 'array', tick.value, json_quote(tick.atom)) AS tick,
         iif(tick.type = 'array', (SELECT group_concat(value, ' > ') FROM json_each(tick.value)),
             tick.value) AS label
  FROM label_studio_entries e, json_each(entry, '$.value.' || e.type) tick
  WHERE is_class
), questions AS MATERIALIZED (
  SELECT project, question, max(type) AS type, max(to_name) AS to_name, count(page) > 0 AS paged,
         max(place) > 0 IS TRUE AS several, min(label) = max(label) AS one_class
  FROM ticks GROUP BY project, question
), pages AS MATERIALIZED (
  SELECT DISTINCT task, question, page FROM ticks WHERE question IN (
    SELECT question FROM questions WHERE paged)
)
SELECT a.*, coalesce(a.task || '#' || p.page, a.task) AS item, q.question, q.type, q.to_name,
       q.several, q.one_class, t.label, t.tick, has_parent OR from_consensus AS prelabelled
FROM label_studio_annotations a
CROSS JOIN questions q ON q.project IS a.project
LEFT JOIN pages p ON p.task = a.task AND p.question = q.question
LEFT JOIN ticks t ON t.annotation = a.annotation AND t.question = q.question AND t.page IS p.page
WHERE NOT skipped AND (p.task IS NOT NULL OR NOT q.paged);

-- The ticks as they were given, with a NULL label for none, and the project's id in the problem.
-- Ground truth is gold and not a vote, or it would confirm itself. gold_column takes one answer an
-- item, so the gold of a question with several ticks is only in label_studio_labels.
CREATE TEMP VIEW label_studio_votes AS
SELECT item, worker, iif(ground_truth, NULL, label) AS label,
       iif(ground_truth, label, NULL) AS gold,
       coalesce(project || '/', '') || question AS problem, answered, prelabelled
FROM label_studio_ticks
WHERE iif(ground_truth, label IS NOT NULL AND NOT several,
          label IS NOT NULL OR type <> 'rating' AND (several OR one_class OR result = '[]'));

-- Each question's classes. With checkboxes, each class is a yes/no problem of its own.
CREATE TEMP VIEW label_studio_classes AS
WITH classes AS MATERIALIZED (
  SELECT project, question, type, to_name, several, one_class, label, tick,
         max(label IS NULL) OVER (PARTITION BY project, question) AS has_blanks
  FROM label_studio_ticks GROUP BY project, question, label
), typed AS (
  SELECT c.*, coalesce(title || '/', '') || question AS name,
         several OR iif(checkboxes IS NULL, type = 'choices' AND one_class AND has_blanks,
                        question IN (SELECT value FROM json_each(checkboxes))) AS checkbox
  FROM classes c LEFT JOIN label_studio_projects p ON p.project = c.project
)
SELECT name || iif(checkbox, '/' || label, '') AS problem, name, project, question, type, to_name,
       label AS class, tick, checkbox
FROM typed WHERE label IS NOT NULL;

-- The votes to fit. Annotations made from the imported consensus would confirm it, and do not vote.
-- Of a task's ground-truth annotations, the last counts. It has a row only where nobody voted.
CREATE TEMP VIEW label_studio_labels AS
WITH classes AS MATERIALIZED (SELECT * FROM label_studio_classes),
problems AS MATERIALIZED (
  SELECT DISTINCT project, question, problem, iif(checkbox, class, NULL) AS box FROM classes
), answers AS (
  SELECT annotation, item, worker, problem, answered, prelabelled, ground_truth,
         iif(box IS NULL, max(label), iif(max(label IS box), 'yes', 'no')) AS answer
  FROM label_studio_ticks t
  CROSS JOIN problems p ON p.project IS t.project AND p.question = t.question
  WHERE iif(ground_truth,
            annotation IN (SELECT max(annotation) FROM label_studio_annotations
                           WHERE ground_truth AND NOT skipped GROUP BY task),
            NOT from_consensus)
  GROUP BY annotation, item, problem
), with_gold AS (
  SELECT *, max(answer) FILTER (WHERE ground_truth) OVER own AS gold,
         min(ground_truth) OVER own AS alone
  FROM answers WHERE answer IS NOT NULL
  WINDOW own AS (PARTITION BY item, problem)
)
SELECT item, worker, iif(ground_truth, NULL, answer) AS label, gold, problem, answered, prelabelled
FROM with_gold WHERE alone OR NOT ground_truth;

-- What label_studio_labels leaves out.
CREATE TEMP VIEW label_studio_left_out AS
SELECT what, count(*) AS count FROM (
  SELECT CASE WHEN skipped THEN 'skipped tasks'
              WHEN ground_truth AND annotation < max(annotation) OVER own
                THEN 'ground-truth annotations that a later one replaces'
              WHEN ground_truth THEN NULL
              WHEN from_consensus THEN 'annotations made from the imported consensus' END AS what
  FROM label_studio_annotations
  WINDOW own AS (PARTITION BY task, ground_truth, skipped)
  UNION ALL
  SELECT 'drafts' FROM label_studio_drafts
  UNION ALL
  SELECT iif(type IN ('choices', 'taxonomy', 'rating'), 'per-region ', '')
         || coalesce(type, 'other') || ' answers'
         || coalesce(' in ' || coalesce(title || '/', '') || question, '')
  FROM label_studio_entries e
  LEFT JOIN label_studio_projects p ON p.project = e.project
  WHERE is_class IS NOT TRUE
  UNION ALL
  SELECT 'blank answers in ' || name
  FROM label_studio_ticks t
  CROSS JOIN (SELECT DISTINCT project, question, name FROM label_studio_classes
              WHERE NOT checkbox) c
    ON c.project IS t.project AND c.question = t.question
  WHERE label IS NULL AND NOT ground_truth AND NOT from_consensus
)
WHERE what IS NOT NULL
GROUP BY what;
