-- Toloka's results file, without rejected, skipped, expired and unfinished assignments.
-- Control tasks have their answers in a GOLDEN: column.
--
--   .mode tabs
--   .import assignments.tsv toloka
--   SELECT * FROM crowd_truth('toloka_votes', 'label=OUTPUT:result, gold_column=GOLDEN:result');

CREATE TEMP VIEW toloka_votes AS
SELECT [ASSIGNMENT:task_id] AS item, [ASSIGNMENT:worker_id] AS worker, *
FROM toloka
WHERE [ASSIGNMENT:status] IN ('SUBMITTED', 'APPROVED');
