-- The choices and ratings in Label Studio's JSON export (the full one, not JSON-MIN).
--
--   CREATE TABLE label_studio_export AS SELECT readfile('export.json') AS content;
--   SELECT * FROM crowd_truth('label_studio_export_votes', 'by=problem, gold_column=gold');

-- An annotation marked as ground truth is gold and not a vote, or it would confirm itself.
CREATE TEMP VIEW label_studio_export_votes AS
SELECT task.value ->> 'id' AS item,
       CASE json_type(a.value, '$.completed_by')
         WHEN 'object' THEN coalesce(a.value ->> '$.completed_by.id',
                                     a.value ->> '$.completed_by.email')
         ELSE a.value ->> 'completed_by'
       END AS worker,
       iif(a.value ->> 'ground_truth', NULL, answer.value) AS label,
       iif(a.value ->> 'ground_truth', answer.value, NULL) AS gold,
       coalesce((task.value ->> 'project') || '/', '') || (result.value ->> 'from_name') AS problem,
       a.value ->> 'updated_at' AS answered,
       a.value ->> 'parent_prediction' IS NOT NULL AS prelabelled
FROM label_studio_export,
     json_each(CAST(content AS TEXT)) task,
     json_each(task.value, '$.annotations') a,
     json_each(a.value, '$.result') result,
     json_each(result.value, '$.value.' || (result.value ->> 'type')) answer
WHERE a.value ->> 'was_cancelled' IS NOT TRUE
  AND result.value ->> 'type' IN ('choices', 'rating')
  -- A choice with further keys is about a region, not about the task.
  AND (SELECT count(*) FROM json_each(result.value, '$.value')) = 1;
