-- A Mechanical Turk batch file, without its rejected assignments.
--
--   .import --csv Batch_results.csv mturk
--   SELECT * FROM crowd_truth('mturk_votes', 'label=Answer.sentiment.label');

-- For a file with a column per answer. Name that column with label=.
CREATE TEMP VIEW mturk_votes AS
SELECT HITId AS item, WorkerId AS worker, *
FROM mturk
WHERE AssignmentStatus IN ('Submitted', 'Approved');

-- For a file with all answers in Answer.taskAnswers, a row for each value in each form field.
-- A field holds "cat", {"label": "cat"}, {"labels": ["cat"]} or {"cat": true, "dog": false}; a lone
-- button holds true or {"cat": true}. The natural join gives NULL if the file has no such column.
CREATE TEMP VIEW mturk_fields AS
WITH forms AS MATERIALIZED (
  SELECT row_number() OVER () AS assignment, item, worker, nullif([Answer.taskAnswers], '') AS form
  FROM mturk_votes NATURAL LEFT JOIN (SELECT NULL AS [Answer.taskAnswers] WHERE 0)
), leaves AS MATERIALIZED (
  SELECT assignment, item, worker, field.key AS field, leaf.key, leaf.atom,
         field.type IN ('true', 'false') OR leaf.type IN ('true', 'false') AS is_switch,
         leaf.fullkey GLOB '*].*' OR leaf.fullkey GLOB '*][[]*' AS is_region
  FROM forms, json_each(form, '$[0]') field,
       json_tree(iif(field.atom IS NULL, field.value, json_quote(field.atom))) leaf
  WHERE leaf.atom <> ''
), kinds AS MATERIALIZED (
  SELECT field,
         CASE WHEN max(is_region) THEN 'region or span'
              WHEN min(is_switch) AND min(key) IS max(key) THEN 'button'
              WHEN count(DISTINCT atom) > max(4, 0.8 * count(*)) AND max(instr(atom, ' '))
                THEN 'free text'
              ELSE 'class' END AS kind
  FROM leaves GROUP BY field
)
SELECT assignment, item, worker, field, kind, iif(is_switch, key, atom) AS label,
       NOT is_switch OR atom AS ticked
FROM leaves JOIN kinds USING (field);

-- A row per tick, with a NULL label for none. Each button of a radio group is a field, and the file
-- does not say which belong together. A group is the buttons that exclude each other, if nine in
-- ten assignments press one; its problem is named like 'b1+b2'. Other buttons are yes/no problems.
CREATE TEMP VIEW mturk_ticks AS
WITH fields AS MATERIALIZED (SELECT * FROM mturk_fields WHERE kind <> 'region or span'),
pressed AS MATERIALIZED (
  SELECT assignment, field, label FROM fields WHERE kind = 'button' AND ticked
), buttons AS MATERIALIZED (SELECT field, label, count(*) AS presses FROM pressed GROUP BY field),
together AS MATERIALIZED (
  SELECT DISTINCT a.field, b.field AS other
  FROM pressed a JOIN pressed b USING (assignment) WHERE a.field <> b.field
), rivals AS (
  SELECT DISTINCT a.field, a.label, a.presses, count(*) OVER own AS size,
         group_concat(b.field, '+') OVER own AS name
  FROM buttons a, buttons b
  WHERE a.label IS NOT NULL AND b.label IS NOT NULL AND (a.field, b.field) NOT IN together
  WINDOW own AS (PARTITION BY a.field ORDER BY b.field
                 ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
), groups AS (
  SELECT name, count(DISTINCT label) = count(*) AS has_values FROM rivals GROUP BY name
  HAVING count(*) = max(size) AND count(*) > 1
     AND sum(presses) >= 0.9 * (SELECT count(DISTINCT assignment) FROM fields)
), radios AS MATERIALIZED (
  SELECT field, name, iif(has_values, label, field) AS option FROM rivals JOIN groups USING (name)
), ticks AS MATERIALIZED (
  SELECT assignment, item, worker, kind, coalesce(name, field) AS problem,
         CASE WHEN name IS NOT NULL THEN iif(ticked, option, NULL)
              WHEN kind = 'button' THEN iif(ticked, 'yes', 'no')
              WHEN ticked THEN label END AS label
  FROM fields LEFT JOIN radios USING (field)
  WHERE kind <> 'button' OR field IN (SELECT field FROM buttons)
), answers AS MATERIALIZED (
  SELECT assignment, item, worker, problem, max(kind) AS kind
  FROM ticks GROUP BY assignment, problem
)
SELECT a.*, t.label, count(*) OVER (PARTITION BY a.assignment, a.problem) > 1 AS several
FROM answers a
LEFT JOIN ticks t ON t.assignment = a.assignment AND t.problem = a.problem AND t.label IS NOT NULL;

-- The problem is the form field's name.
CREATE TEMP VIEW mturk_form_votes AS
SELECT item, worker, label, problem FROM mturk_ticks;

-- The form's votes, to fit with by=problem. Where several boxes were ticked, each is a yes/no
-- problem of its own, and an assignment without the field ticked none.
CREATE TEMP VIEW mturk_labels AS
WITH ticks AS MATERIALIZED (
  SELECT * FROM mturk_ticks WHERE kind <> 'free text' AND label IS NOT NULL
), boxes AS MATERIALIZED (
  SELECT DISTINCT problem, label AS box FROM ticks
  WHERE problem IN (SELECT problem FROM ticks WHERE several)
)
SELECT item, worker, label, problem FROM ticks WHERE problem NOT IN (SELECT problem FROM boxes)
UNION ALL
SELECT v.item, v.worker, iif(t.label IS NULL, 'no', 'yes'), boxes.problem || '/' || box
FROM boxes CROSS JOIN mturk_votes v
LEFT JOIN ticks t
  ON (t.item, t.worker, t.problem, t.label) = (v.item, v.worker, boxes.problem, box);

-- For several items in one HIT. Put in your own columns, in brackets: a misspelt name in double
-- quotes is no error, but a constant on which every worker agrees.
CREATE TEMP VIEW mturk_numbered_votes AS
SELECT [Input.id1] AS item, worker, [Answer.label1] AS label FROM mturk_votes
UNION ALL
SELECT [Input.id2], worker, [Answer.label2] FROM mturk_votes;

CREATE TEMP VIEW mturk_left_out AS
SELECT lower(AssignmentStatus) || ' assignments' AS what, count(*) AS count
FROM mturk WHERE AssignmentStatus NOT IN ('Submitted', 'Approved', '') GROUP BY what
UNION ALL
SELECT kind || ' answers in ' || field, count(DISTINCT assignment)
FROM mturk_fields WHERE kind IN ('region or span', 'free text') GROUP BY field
UNION ALL
SELECT 'answers to ' || field || ', which nobody ticked', count(*)
FROM mturk_fields WHERE kind = 'button' GROUP BY field HAVING NOT max(ticked)
UNION ALL
SELECT 'blank answers in ' || problem, sum(label IS NULL)
FROM mturk_ticks GROUP BY problem HAVING max(label IS NULL) AND NOT max(several);
