-- The choices, taxonomies and ratings in Label Studio's JSON or JSON-MIN export. For CSV, use the
-- sqlite-crowd command. Only JSON marks ground truth, pre-labels and pages.
-- label_studio_kinds.sql adds the other kinds of answer.
--
--   CREATE TABLE label_studio_export AS SELECT readfile('export.json') AS content;
--   SELECT * FROM crowd_truth('label_studio_export_labels', 'by=problem, gold_column=gold');
--   SELECT * FROM label_studio_export_left_out;

-- A record is a task in JSON, and an annotation in JSON-MIN and CSV, which are flat.
CREATE TEMP VIEW label_studio_export_records AS
SELECT record.value AS record, record.value ->> 'id' AS task,
       nullif(record.value ->> 'annotation_id', '') AS flat_annotation
FROM label_studio_export, json_each(CAST(content AS TEXT)) record;

-- A flat export mixes the task's data with the answers, and gives no types. A column holds answers
-- if it has an answer's JSON, differs within a task, or stands between id and annotator.
CREATE TEMP VIEW label_studio_export_cells AS
WITH records AS MATERIALIZED (
  SELECT *, count(*) OVER (PARTITION BY task) AS annotations
  FROM label_studio_export_records WHERE flat_annotation IS NOT NULL
), cells AS MATERIALIZED (
  SELECT flat_annotation AS annotation, task, cell.key AS question, cell.value,
         iif(substr(cell.value, 1, 1) IN ('[', '{') AND json_valid(cell.value), cell.value, NULL)
           AS nested,
         count(*) OVER (PARTITION BY task, cell.key, cell.value) < annotations
           OR instr(record, '"id":') > 2
              AND instr(record, json_quote(cell.key) || ':')
                  BETWEEN instr(record, '"id":') AND instr(record, '"annotator":') AS is_answer
  FROM records, json_each(record) cell
  WHERE cell.value <> '' AND cell.key NOT IN
    ('id', 'annotator', 'annotation_id', 'created_at', 'updated_at', 'lead_time', 'agreement')
), columns AS MATERIALIZED (
  SELECT question,
         CASE WHEN max(json_array_length(nested)) > 1 THEN iif(max(is_answer), 'other', NULL)
              WHEN max(nested -> '$[0].rating' IS NOT NULL) THEN 'rating'
              WHEN max(nested -> '$[0].taxonomy' IS NOT NULL) THEN 'taxonomy'
              WHEN max(nested -> '$.choices' IS NOT NULL) THEN 'choices'
              WHEN NOT max(is_answer)
                THEN iif(count(DISTINCT value) < 0.8 * count(DISTINCT task),
                         'task data or (the JSON export tells which) unanimous', NULL)
              WHEN count(nested) THEN 'other'
              WHEN count(DISTINCT value) > max(4, 0.8 * count(*)) AND max(instr(value, ' '))
                THEN 'free text'
              ELSE 'choices' END AS type
  FROM cells GROUP BY question
)
SELECT annotation, task, question, type, value,
       coalesce(nested -> '$[0]', nested, json_object('choices', json_array(value))) AS answer
FROM cells JOIN columns USING (question);

-- The imported consensus is known by its model version or, once deleted, by its entries' ids.
CREATE TEMP VIEW label_studio_export_annotations AS
SELECT row_number() OVER () AS annotation, task, record ->> 'project' AS project,
       CASE json_type(a.value, '$.completed_by')
         WHEN 'object' THEN coalesce(a.value ->> '$.completed_by.id',
                                     a.value ->> '$.completed_by.email')
         ELSE a.value ->> 'completed_by'
       END AS worker,
       a.value ->> 'result' AS result,
       a.value ->> 'was_cancelled' IS TRUE AS skipped,
       a.value ->> 'ground_truth' IS TRUE AS ground_truth,
       a.value ->> 'updated_at' AS answered,
       a.value ->> 'parent_prediction' IS NOT NULL AS has_parent,
       (instr(a.value ->> 'result', '"sqlite-crowd-')
        OR a.value ->> '$.prediction.model_version' LIKE 'sqlite-crowd%') IS TRUE AS from_consensus
FROM label_studio_export_records, json_each(record, '$.annotations') a
UNION ALL
SELECT flat_annotation, task, NULL, nullif(record ->> 'annotator', ''), coalesce(result, '[]'),
       0, 0, record ->> 'updated_at', 0, 0
FROM label_studio_export_records
LEFT JOIN (
  SELECT annotation,
         json_group_array(json_object('from_name', question, 'type', type, 'value', json(answer)))
           AS result
  FROM label_studio_export_cells WHERE type IS NOT NULL GROUP BY annotation
) ON annotation = flat_annotation
WHERE flat_annotation IS NOT NULL;

-- An export holds neither the title nor the form.
CREATE TEMP VIEW label_studio_export_projects AS
SELECT DISTINCT record ->> 'project' AS project, record ->> 'project' AS title, NULL AS checkboxes
FROM label_studio_export_records;

-- Only an export that gives completed_by as an object has names.
CREATE TEMP VIEW label_studio_export_names AS
SELECT person ->> 'id' AS worker,
       max(coalesce(nullif(trim((person ->> 'first_name') || ' ' || (person ->> 'last_name')), ''),
                    person ->> 'email')) AS name
FROM (SELECT a.value -> 'completed_by' AS person
      FROM label_studio_export_records, json_each(record, '$.annotations') a)
WHERE person ->> 'id' IS NOT NULL
GROUP BY worker;

-- A list, such as a document's pages, also gives an item each.
CREATE TEMP VIEW label_studio_export_items AS
WITH shown AS (
  SELECT task, field.type, field.value
  FROM label_studio_export_records, json_each(record, '$.data') field
  WHERE flat_annotation IS NULL
), parts AS (
  SELECT task AS item, value FROM shown
  UNION ALL
  SELECT task || '#' || page.key, page.value
  FROM shown, json_each(iif(shown.type = 'array', shown.value, '[]')) page
  UNION ALL
  SELECT DISTINCT task, value FROM label_studio_export_cells WHERE type IS NULL
)
SELECT item, group_concat(value, ' | ') AS text,
       min(value) FILTER (WHERE value LIKE 'http://%' OR value LIKE 'https://%') AS link
FROM parts
GROUP BY item;

CREATE TEMP VIEW label_studio_export_drafts AS
SELECT task FROM label_studio_export_records, json_each(record, '$.drafts')
WHERE flat_annotation IS NULL;

-- A flat export's result with all its regions. An entry's keys tell its type, and a column with
-- about as many answers as tasks is text.
CREATE TEMP VIEW label_studio_export_results AS
WITH cells AS MATERIALIZED (SELECT * FROM label_studio_export_cells),
texts AS MATERIALIZED (
  SELECT question FROM cells GROUP BY question
  HAVING type = 'free text'
      OR type = 'choices' AND count(DISTINCT value) > max(4, 0.8 * count(DISTINCT task))
         AND NOT max(value LIKE '{"choices"%')
), entries AS (
  SELECT annotation, question, c.type AS guess, c.value AS cell, entry.value AS answer,
         (SELECT CASE key WHEN 'selected' THEN 'pairwise' WHEN 'text' THEN 'textarea' ELSE key END
          FROM json_each(entry.value)
          WHERE key LIKE '%labels' OR key IN ('number', 'selected') OR key = 'text' AND type = 'array'
         ) AS type
  FROM cells c,
       json_each(iif(c.value LIKE '[{%' AND json_valid(c.value), c.value, '[' || answer || ']')) entry
  WHERE entry.type = 'object'
  UNION ALL
  SELECT annotation, question, type, value, answer, NULL FROM cells WHERE answer NOT LIKE '{%'
)
SELECT annotation, json_group_array(json_object(
         'from_name', question,
         'type', coalesce(type, iif(question IN texts, 'textarea', guess)),
         'original_width', answer ->> 'original_width',
         'original_height', answer ->> 'original_height',
         'value', json(iif(type IS NULL AND question IN texts,
                           json_object('text', json_array(CAST(cell AS TEXT))), answer)))) AS result
FROM entries WHERE coalesce(type, guess) IS NOT NULL GROUP BY annotation;

-- What label_studio_kinds.sql and the way back read: the database or the export, whichever is last.
DROP VIEW IF EXISTS label_studio_source;
CREATE TEMP VIEW label_studio_source AS
SELECT annotation, task, project, project AS title, worker, coalesce(flat.result, a.result) AS result,
       skipped, ground_truth, answered, has_parent, from_consensus
FROM label_studio_export_annotations a LEFT JOIN label_studio_export_results flat USING (annotation);
DROP VIEW IF EXISTS label_studio_source_tasks;
CREATE TEMP VIEW label_studio_source_tasks AS
SELECT task, iif(flat_annotation IS NULL, record -> 'data', record) AS data, NULL AS form
FROM label_studio_export_records GROUP BY task;
DROP VIEW IF EXISTS label_studio_source_classes;
CREATE TEMP VIEW label_studio_source_classes AS SELECT * FROM label_studio_export_classes;
DROP VIEW IF EXISTS label_studio_source_left_out;
CREATE TEMP VIEW label_studio_source_left_out AS SELECT * FROM label_studio_export_left_out;

-- From here on, label_studio.sql and label_studio_export.sql differ only in the views' prefix.

-- A row per entry of a result. A choice with further keys is about a region, not about the task.
CREATE TEMP VIEW label_studio_export_entries AS
SELECT annotation, task, project, ground_truth, from_consensus, entry.value AS entry,
       entry.value ->> 'from_name' AS question, entry.value ->> 'type' AS type,
       entry.value ->> 'type' IN ('choices', 'taxonomy', 'rating')
         AND (SELECT count(*) FROM json_each(entry.value, '$.value')) = 1 AS is_class
FROM label_studio_export_annotations, json_each(result) entry
WHERE NOT skipped AND entry.type = 'object';

-- A row per tick, or with a NULL label for a question that an annotation left blank. A page of a
-- task is an item such as '12#0', and a path is a label such as 'animal > cat'.
CREATE TEMP VIEW label_studio_export_ticks AS
WITH ticks AS MATERIALIZED (
  SELECT annotation, task, project, question, e.type, entry ->> 'to_name' AS to_name,
         entry ->> 'item_index' AS page, tick.key AS place,
         iif(tick.type = 'array', tick.value, json_quote(tick.atom)) AS tick,
         iif(tick.type = 'array', (SELECT group_concat(value, ' > ') FROM json_each(tick.value)),
             tick.value) AS label
  FROM label_studio_export_entries e, json_each(entry, '$.value.' || e.type) tick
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
FROM label_studio_export_annotations a
CROSS JOIN questions q ON q.project IS a.project
LEFT JOIN pages p ON p.task = a.task AND p.question = q.question
LEFT JOIN ticks t ON t.annotation = a.annotation AND t.question = q.question AND t.page IS p.page
WHERE NOT skipped AND (p.task IS NOT NULL OR NOT q.paged);

-- The ticks as they were given, with a NULL label for none, and the project's id in the problem.
-- Ground truth is gold and not a vote, or it would confirm itself. gold_column takes one answer an
-- item, so the gold of a question with several ticks is only in label_studio_export_labels.
CREATE TEMP VIEW label_studio_export_votes AS
SELECT item, worker, iif(ground_truth, NULL, label) AS label,
       iif(ground_truth, label, NULL) AS gold,
       coalesce(project || '/', '') || question AS problem, answered, prelabelled
FROM label_studio_export_ticks
WHERE iif(ground_truth, label IS NOT NULL AND NOT several,
          label IS NOT NULL OR type <> 'rating' AND (several OR one_class OR result = '[]'));

-- Each question's classes. With checkboxes, each class is a yes/no problem of its own.
CREATE TEMP VIEW label_studio_export_classes AS
WITH classes AS MATERIALIZED (
  SELECT project, question, type, to_name, several, one_class, label, tick,
         max(label IS NULL) OVER (PARTITION BY project, question) AS has_blanks
  FROM label_studio_export_ticks GROUP BY project, question, label
), typed AS (
  SELECT c.*, coalesce(title || '/', '') || question AS name,
         several OR iif(checkboxes IS NULL, type = 'choices' AND one_class AND has_blanks,
                        question IN (SELECT value FROM json_each(checkboxes))) AS checkbox
  FROM classes c LEFT JOIN label_studio_export_projects p ON p.project = c.project
)
SELECT name || iif(checkbox, '/' || label, '') AS problem, name, project, question, type, to_name,
       label AS class, tick, checkbox
FROM typed WHERE label IS NOT NULL;

-- The votes to fit. Annotations made from the imported consensus would confirm it, and do not vote.
-- Of a task's ground-truth annotations, the last counts. It has a row only where nobody voted.
CREATE TEMP VIEW label_studio_export_labels AS
WITH classes AS MATERIALIZED (SELECT * FROM label_studio_export_classes),
problems AS MATERIALIZED (
  SELECT DISTINCT project, question, problem, iif(checkbox, class, NULL) AS box FROM classes
), answers AS (
  SELECT annotation, item, worker, problem, answered, prelabelled, ground_truth,
         iif(box IS NULL, max(label), iif(max(label IS box), 'yes', 'no')) AS answer
  FROM label_studio_export_ticks t
  CROSS JOIN problems p ON p.project IS t.project AND p.question = t.question
  WHERE iif(ground_truth,
            annotation IN (SELECT max(annotation) FROM label_studio_export_annotations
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

-- What label_studio_export_labels leaves out.
CREATE TEMP VIEW label_studio_export_left_out AS
SELECT what, count(*) AS count FROM (
  SELECT CASE WHEN skipped THEN 'skipped tasks'
              WHEN ground_truth AND annotation < max(annotation) OVER own
                THEN 'ground-truth annotations that a later one replaces'
              WHEN ground_truth THEN NULL
              WHEN from_consensus THEN 'annotations made from the imported consensus' END AS what
  FROM label_studio_export_annotations
  WINDOW own AS (PARTITION BY task, ground_truth, skipped)
  UNION ALL
  SELECT 'drafts' FROM label_studio_export_drafts
  UNION ALL
  SELECT iif(type IN ('choices', 'taxonomy', 'rating'), 'per-region ', '')
         || coalesce(type, 'other') || ' answers'
         || coalesce(' in ' || coalesce(title || '/', '') || question, '')
  FROM label_studio_export_entries e
  LEFT JOIN label_studio_export_projects p ON p.project = e.project
  WHERE is_class IS NOT TRUE
  UNION ALL
  SELECT 'blank answers in ' || name
  FROM label_studio_export_ticks t
  CROSS JOIN (SELECT DISTINCT project, question, name FROM label_studio_export_classes
              WHERE NOT checkbox) c
    ON c.project IS t.project AND c.question = t.question
  WHERE label IS NULL AND NOT ground_truth AND NOT from_consensus
)
WHERE what IS NOT NULL
GROUP BY what;
