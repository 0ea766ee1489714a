-- The way back: the consensus as predictions, a JSON array for each project. Read label_studio.sql
-- first, and send each array to Label Studio with POST /api/projects/ID/import/predictions.
--
--   CREATE TEMP TABLE label_studio_truth AS
--     SELECT * FROM crowd_truth('label_studio_labels', 'by=problem, gold_column=gold');
--   SELECT project, writefile('predictions-' || project || '.json', predictions) AS bytes
--   FROM label_studio_import;

-- label_studio_kinds_import.sql fills this in. Its answer to a question replaces that of classes.
CREATE TEMP VIEW IF NOT EXISTS label_studio_kinds_import_entries(project, task, question, score, entry)
AS SELECT NULL, NULL, NULL, NULL, NULL WHERE 0;

-- The model version and the entries' ids keep the consensus from voting when it is read again.
-- A task's score is that of its least sure answer.
CREATE TEMP VIEW label_studio_import AS
WITH classes AS MATERIALIZED (SELECT * FROM label_studio_source_classes),
others AS MATERIALIZED (SELECT * FROM label_studio_kinds_import_entries),
answers AS (
  SELECT project, CAST(item AS INTEGER) AS task, question, to_name, type,
         iif(instr(item, '#'), CAST(substr(item, instr(item, '#') + 1) AS INTEGER), NULL) AS page,
         -- Label Studio's import refuses a nested choice's path, and takes its last step.
         json_group_array(json(coalesce(iif(type = 'choices', tick -> '$[#-1]', NULL), tick)))
           FILTER (WHERE NOT checkbox OR label = 'yes') AS ticks,
         min(confidence) AS confidence
  FROM label_studio_truth
  JOIN classes ON problem = group_key AND iif(checkbox, label IS NOT NULL, class = label)
  GROUP BY project, item, question
), entries AS (
  SELECT project, task, question, confidence AS score,
         -- json_patch leaves out a NULL item_index.
         iif(ticks = '[]', NULL, json_patch(
           json_object('id', 'sqlite-crowd-' || question || coalesce('-' || page, ''),
                       'from_name', question, 'to_name', to_name, 'type', type,
                       'value', json_object(type, ticks -> iif(type = 'rating', '$[0]', '$'))),
           json_object('item_index', page))) AS entry
  FROM answers WHERE task || '/' || question NOT IN (SELECT task || '/' || question FROM others)
  UNION ALL
  SELECT * FROM others
), tasks AS (
  SELECT project, task, min(score) AS score,
         json_group_array(json(entry)) FILTER (WHERE entry IS NOT NULL) AS result
  FROM entries GROUP BY project, task
)
SELECT project, count(*) AS tasks,
       json_group_array(json_object('task', task, 'model_version', 'sqlite-crowd', 'score', score,
                                    'result', json(result))) AS predictions
FROM tasks GROUP BY project;
