-- A Mechanical Turk batch file, without its rejected assignments.
--
--   .import --csv Batch_results.csv mturk
--   SELECT * FROM crowd_truth('mturk_votes', 'label=Answer.sentiment.label');

-- For a file with a column per answer. Name that column with label=.
CREATE TEMP VIEW mturk_votes AS
SELECT HITId AS item, WorkerId AS worker, *
FROM mturk
WHERE AssignmentStatus IN ('Submitted', 'Approved');

-- For a file with all answers in Answer.taskAnswers. Fit with by=problem, the form field's name.
-- A field holds "cat", {"label": "cat"}, {"labels": ["cat"]} or {"cat": true, "dog": false}.
CREATE TEMP VIEW mturk_form_votes AS
SELECT item, worker,
       iif(answer.type = 'true' AND answer.key IS NOT NULL, answer.key, answer.atom) AS label,
       field.key AS problem
FROM mturk_votes,
     json_each([Answer.taskAnswers], '$[0]') field,
     json_tree(iif(field.atom IS NULL, field.value, json_quote(field.atom))) answer
WHERE answer.atom IS NOT NULL AND answer.type <> 'false';

-- For several items in one HIT. Put in your own columns, in brackets: a misspelt name in double
-- quotes is no error, but a constant on which every worker agrees.
CREATE TEMP VIEW mturk_numbered_votes AS
SELECT [Input.id1] AS item, worker, [Answer.label1] AS label FROM mturk_votes
UNION ALL
SELECT [Input.id2], worker, [Answer.label2] FROM mturk_votes;
