-- The label, multi-label and rating questions in Argilla's database, argilla.db.
--
--   SELECT * FROM crowd_truth('argilla_votes', 'by=problem');

-- Drafts and discarded responses are left out. The label is NULL if no option was ticked.
CREATE TEMP VIEW argilla_votes AS
SELECT coalesce(record.external_id, record.id) AS item,
       u.username AS worker,
       answer.value AS label,
       d.name || '/' || q.name AS problem
FROM responses r
JOIN records record ON record.id = r.record_id
JOIN datasets d ON d.id = record.dataset_id
JOIN users u ON u.id = r.user_id
JOIN json_each(r.[values]) given
JOIN questions q ON q.dataset_id = d.id AND q.name = given.key
LEFT JOIN json_each(given.value, '$.value') answer
WHERE r.status = 'submitted'
  AND q.settings ->> 'type' IN ('label_selection', 'multi_label_selection', 'rating');

-- Each suggesting agent as a worker.
CREATE TEMP VIEW argilla_suggestions AS
SELECT coalesce(record.external_id, record.id) AS item,
       'model ' || coalesce(s.agent, '') AS worker,
       answer.value AS label,
       d.name || '/' || q.name AS problem
FROM suggestions s
JOIN records record ON record.id = s.record_id
JOIN datasets d ON d.id = record.dataset_id
JOIN questions q ON q.id = s.question_id
LEFT JOIN json_each(s.value) answer
WHERE q.settings ->> 'type' IN ('label_selection', 'multi_label_selection', 'rating');
