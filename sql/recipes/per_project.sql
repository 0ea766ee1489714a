-- One fit per project, from a table or view answers(project, item, worker, label). Each project
-- has its own classes, and a worker has a separate record in each.
--
--   SELECT * FROM project_truth;
--   SELECT * FROM project_workers ORDER BY project, accuracy_low;

CREATE TEMP VIEW project_truth AS
SELECT group_key AS project, item, label, confidence, votes
FROM crowd_truth('answers', 'by=project');

CREATE TEMP VIEW project_workers AS
SELECT group_key AS project, worker, votes, accuracy, accuracy_low, accuracy_high, flag
FROM crowd_workers('answers', 'by=project');
