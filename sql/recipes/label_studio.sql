-- The choices and ratings in Label Studio's database, label_studio.sqlite3.
--
--   SELECT * FROM crowd_truth('label_studio_votes', 'by=problem, gold_column=gold');

-- An annotation marked as ground truth is gold and not a vote, or it would confirm itself.
CREATE TEMP VIEW label_studio_votes AS
SELECT a.task_id AS item,
       a.completed_by_id AS worker,
       iif(a.ground_truth, NULL, answer.value) AS label,
       iif(a.ground_truth, answer.value, NULL) AS gold,
       a.project_id || '/' || (result.value ->> 'from_name') AS problem,
       a.updated_at AS answered,
       a.parent_prediction_id IS NOT NULL AS prelabelled
FROM task_completion a,
     json_each(a.result) result,
     json_each(result.value, '$.value.' || (result.value ->> 'type')) answer
WHERE NOT a.was_cancelled
  AND result.value ->> 'type' IN ('choices', 'rating')
  -- A choice with further keys is about a region, not about the task.
  AND (SELECT count(*) FROM json_each(result.value, '$.value')) = 1;

-- Each model version as a worker.
CREATE TEMP VIEW label_studio_predictions AS
SELECT p.task_id AS item,
       'model ' || coalesce(p.model_version, '') AS worker,
       answer.value AS label,
       p.project_id || '/' || (result.value ->> 'from_name') AS problem
FROM prediction p,
     json_each(p.result) result,
     json_each(result.value, '$.value.' || (result.value ->> 'type')) answer
WHERE result.value ->> 'type' IN ('choices', 'rating')
  AND (SELECT count(*) FROM json_each(result.value, '$.value')) = 1;
