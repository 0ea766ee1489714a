-- Label Studio's ratings, comparisons, tags, spans, boxes and text: a view for each kind, and one
-- of its ground truth. Read label_studio.sql or label_studio_export.sql first.
--
--   SELECT * FROM crowd_spans('label_studio_spans', 'by=problem, gold=label_studio_spans_gold');
--   SELECT * FROM label_studio_kinds;
--   SELECT * FROM label_studio_kinds_left_out;

-- A task's last ground truth counts, and each worker's last annotation, since two would blend their
-- marks. The annotation of a deleted user is that of a worker of its own.
CREATE TEMP VIEW label_studio_kinds_annotations AS
SELECT annotation, task, project, title, coalesce(worker, 'annotation ' || annotation) AS worker,
       result, ground_truth, answered, has_parent AS prelabelled,
       annotation = max(annotation) OVER (
         PARTITION BY task, ground_truth,
                      iif(ground_truth, NULL, coalesce(worker, 'annotation ' || annotation)))
         AS is_last
FROM label_studio_source
WHERE NOT skipped AND (ground_truth OR NOT from_consensus);

-- A row per entry of a result, with a NULL kind if no view holds it. The entries about one region
-- share its id and repeat its place, so each question about regions is a problem of its own. The
-- frame is the plain rectangle whose class an entry gives.
CREATE TEMP VIEW label_studio_kinds_entries AS
WITH entries AS MATERIALIZED (
  SELECT annotation, task, project, ground_truth, e.value ->> 'id' AS region,
         e.value ->> 'from_name' AS question, e.value ->> 'to_name' AS to_name,
         e.value ->> 'type' AS type, e.value -> 'value' AS answer, e.value ->> 'item_index' AS page,
         coalesce(title || '/', '') || coalesce(e.value ->> 'from_name', '') AS name,
         e.value ->> 'original_height' * 1.0 / (e.value ->> 'original_width') AS aspect,
         (SELECT count(*) FROM json_each(e.value, '$.value')) > 1 AS has_place
  FROM label_studio_kinds_annotations, json_each(result) e
  WHERE is_last AND e.type = 'object'
), checkboxes AS MATERIALIZED (
  SELECT DISTINCT name FROM label_studio_source_classes WHERE checkbox
), kinds AS (
  SELECT *, max(question) FILTER (WHERE type = 'rectangle' AND region IS NOT NULL) OVER own AS frame,
         CASE WHEN NOT has_place THEN
                CASE WHEN type IN ('rating', 'number') THEN 'ratings'
                     WHEN type = 'pairwise' THEN 'comparisons'
                     WHEN type = 'textarea' THEN 'text'
                     WHEN type = 'taxonomy' OR type = 'choices' AND name IN checkboxes THEN 'tags'
                     WHEN type = 'choices' THEN 'classes' END
              WHEN type = 'rectangle' AND region IS NOT NULL AND max(type = 'labels') OVER own
                THEN 'frame'
              WHEN type NOT IN ('labels', 'rectanglelabels', 'rectangle', 'choices', 'taxonomy')
                THEN NULL
              WHEN answer ->> 'x' + (answer ->> 'height') IS NOT NULL THEN 'boxes'
              -- In HTML and dialogues, start is a path or a paragraph, and startOffset the rest.
              WHEN json_type(answer, '$.start') IN ('integer', 'real')
               AND answer ->> 'startOffset' IS NULL THEN 'spans' END AS kind
  FROM entries
  WINDOW own AS (PARTITION BY annotation, region)
)
SELECT *, name || iif(kind IN ('spans', 'boxes') AND min(to_name) OVER own <> max(to_name) OVER own,
                      '/' || to_name, '') AS problem
FROM kinds WHERE kind IS NOT 'frame'
WINDOW own AS (PARTITION BY name);

-- A row per tick or other entry, or with a NULL answer for a question that an annotation left
-- blank. A region with several classes has them as one label, such as 'place + team'. ticks holds
-- the label as Label Studio writes it.
CREATE TEMP VIEW label_studio_kinds_answers AS
WITH entries AS MATERIALIZED (
  SELECT e.*, iif(kind = 'tags', json_array(tick.value), answer -> ('$.' || e.type)) AS ticks
  FROM label_studio_kinds_entries e
  LEFT JOIN json_each(iif(kind = 'tags', answer -> ('$.' || e.type), '[]')) tick
  WHERE kind <> 'classes' AND (kind <> 'tags' OR tick.value IS NOT NULL)
), problems AS MATERIALIZED (
  SELECT project, problem, kind, question, max(to_name) AS to_name, max(type) AS type,
         max(frame) AS frame
  FROM entries GROUP BY project, problem, kind
), pages AS MATERIALIZED (SELECT DISTINCT task, problem, page FROM entries)
SELECT q.*, a.task, p.page, coalesce(a.task || '#' || p.page, a.task) AS item, a.worker,
       a.ground_truth, a.answered, a.prelabelled, e.answer, e.aspect, e.ticks,
       (SELECT group_concat(tick, ' + ') FROM (
          SELECT iif(t.type = 'array', (SELECT group_concat(value, ' > ') FROM json_each(t.value)),
                     t.value) AS tick
          FROM json_each(e.ticks) t ORDER BY tick)) AS label
FROM label_studio_kinds_annotations a
CROSS JOIN problems q ON q.project IS a.project
LEFT JOIN pages p ON p.task = a.task AND p.problem = q.problem
LEFT JOIN entries e
  ON e.annotation = a.annotation AND e.problem = q.problem AND e.kind = q.kind AND e.page IS p.page
WHERE is_last;

-- In percent of the picture. A rectangle turns clockwise about its first corner, and is read as the
-- upright box around it. Not every SQLite has sin(), so its series stands in.
CREATE TEMP VIEW label_studio_kinds_rectangles AS
WITH rectangles AS MATERIALIZED (
  SELECT *, answer ->> 'x' AS x, answer ->> 'y' AS y,
         answer ->> 'width' AS w, answer ->> 'height' AS h,
         coalesce(answer ->> 'rotation', 0)
           - 360 * round(coalesce(answer ->> 'rotation', 0) / 360.0) AS turn
  FROM label_studio_kinds_answers WHERE kind = 'boxes'
), angles AS (
  SELECT *, sign(turn) * (90 - abs(90 - abs(turn))) / 57.29577951308232 AS s,
         (90 - abs(turn)) / 57.29577951308232 AS c, coalesce(aspect, 1.0) AS tallness
  FROM rectangles
), turned AS MATERIALIZED (
  SELECT *, s * (1 - s*s/6 * (1 - s*s/20 * (1 - s*s/42 * (1 - s*s/72 * (1 - s*s/110))))) AS sine,
         c * (1 - c*c/6 * (1 - c*c/20 * (1 - c*c/42 * (1 - c*c/72 * (1 - c*c/110))))) AS cosine
  FROM angles
)
SELECT item, worker,
       iif(turn, round(x + min(0, w * cosine) + min(0, -h * tallness * sine), 4), x) AS x,
       iif(turn, round(y + min(0, h * cosine) + min(0, w / tallness * sine), 4), y) AS y,
       iif(turn, round(abs(w * cosine) + abs(h * tallness * sine), 4), w) AS width,
       iif(turn, round(abs(h * cosine) + abs(w / tallness * sine), 4), h) AS height,
       label, problem, prelabelled, ground_truth, turn
FROM turned;

-- The contenders are the task's model_a and model_b, or else the two things that the form shows.
CREATE TEMP VIEW label_studio_kinds_pairs AS
WITH tasks AS MATERIALIZED (SELECT * FROM label_studio_source_tasks)
SELECT item, worker,
       coalesce(data ->> 'model_a', data ->> ('$.' || json_quote(
         form ->> ('$.' || json_quote(question) || '.inputs[0].value')))) AS "left",
       coalesce(data ->> 'model_b', data ->> ('$.' || json_quote(
         form ->> ('$.' || json_quote(question) || '.inputs[1].value')))) AS "right",
       -- none is a choice that was taken back, not a tie.
       nullif(answer ->> 'selected', 'none') AS winner, problem, prelabelled, ground_truth
FROM label_studio_kinds_answers LEFT JOIN tasks USING (task)
WHERE kind = 'comparisons';

CREATE TEMP VIEW label_studio_kinds_values AS
SELECT item, worker, kind, problem, prelabelled, ground_truth,
       iif(kind = 'ratings', answer ->> type,
           (SELECT nullif(group_concat(value, char(10)), '') FROM json_each(answer, '$.text')))
         AS value
FROM label_studio_kinds_answers WHERE kind IN ('ratings', 'text');

CREATE TEMP VIEW label_studio_ratings AS
SELECT item, worker, value, problem, prelabelled FROM label_studio_kinds_values
WHERE kind = 'ratings' AND value IS NOT NULL AND NOT ground_truth;

CREATE TEMP VIEW label_studio_ratings_gold AS
SELECT item, value, problem FROM label_studio_kinds_values
WHERE kind = 'ratings' AND value IS NOT NULL AND ground_truth;

CREATE TEMP VIEW label_studio_comparisons AS
SELECT item, worker, "left", "right", winner, problem, prelabelled FROM label_studio_kinds_pairs
WHERE "left" || "right" || winner IS NOT NULL AND NOT ground_truth;

CREATE TEMP VIEW label_studio_comparisons_gold AS
SELECT item, "left", "right", winner, problem FROM label_studio_kinds_pairs
WHERE "left" || "right" || winner IS NOT NULL AND ground_truth;

CREATE TEMP VIEW label_studio_tags AS
SELECT item, worker, label, problem, prelabelled FROM label_studio_kinds_answers
WHERE kind = 'tags' AND NOT ground_truth;

CREATE TEMP VIEW label_studio_tags_gold AS
SELECT item, label, problem FROM label_studio_kinds_answers WHERE kind = 'tags' AND ground_truth;

CREATE TEMP VIEW label_studio_spans AS
SELECT item, worker, answer ->> 'start' AS start, answer ->> 'end' AS "end", label, problem,
       prelabelled
FROM label_studio_kinds_answers WHERE kind = 'spans' AND NOT ground_truth;

CREATE TEMP VIEW label_studio_spans_gold AS
SELECT item, answer ->> 'start' AS start, answer ->> 'end' AS "end", label, problem
FROM label_studio_kinds_answers WHERE kind = 'spans' AND ground_truth;

CREATE TEMP VIEW label_studio_boxes AS
SELECT item, worker, x, y, width, height, label, problem, prelabelled
FROM label_studio_kinds_rectangles WHERE NOT ground_truth;

CREATE TEMP VIEW label_studio_boxes_gold AS
SELECT item, x, y, width, height, label, problem
FROM label_studio_kinds_rectangles WHERE ground_truth;

CREATE TEMP VIEW label_studio_text AS
SELECT item, worker, value AS text, problem, prelabelled FROM label_studio_kinds_values
WHERE kind = 'text' AND value IS NOT NULL AND NOT ground_truth;

CREATE TEMP VIEW label_studio_text_gold AS
SELECT item, value AS text, problem FROM label_studio_kinds_values
WHERE kind = 'text' AND value IS NOT NULL AND ground_truth;

-- Each question's kind. Classes are in label_studio_labels.
CREATE TEMP VIEW label_studio_kinds AS
SELECT kind, problem, count(*) AS answers
FROM label_studio_kinds_entries WHERE kind IS NOT NULL GROUP BY kind, problem;

-- What no view holds.
CREATE TEMP VIEW label_studio_kinds_left_out AS
SELECT NULL AS kind, what, count FROM label_studio_source_left_out
WHERE what NOT LIKE '% answers%'
UNION ALL
SELECT kind, what, count(*) FROM (
  SELECT NULL AS kind, 'annotations that a later one by the same worker replaces' AS what
  FROM label_studio_kinds_annotations WHERE NOT is_last AND NOT ground_truth
  UNION ALL
  SELECT NULL, iif(has_place AND type IN ('choices', 'taxonomy', 'rating', 'number', 'textarea'),
                   'per-region ', '') || coalesce(type, 'other') || ' answers in ' || name
  FROM label_studio_kinds_entries WHERE kind IS NULL
  UNION ALL
  SELECT kind, 'blank answers in ' || problem
  FROM label_studio_kinds_values WHERE value IS NULL AND NOT ground_truth
  UNION ALL
  SELECT 'boxes', 'the turn of rectangles in ' || problem || ', each read as the box around it'
  FROM label_studio_kinds_rectangles WHERE turn
  UNION ALL
  SELECT 'comparisons',
         CASE WHEN winner IS NULL THEN iif(ground_truth, NULL, 'blank answers in ' || problem)
              WHEN "left" || "right" IS NULL
                THEN 'answers in ' || problem || ' whose task has no model_a and model_b; '
                     || 'the database tells what was compared' END
  FROM label_studio_kinds_pairs
)
WHERE what IS NOT NULL
GROUP BY kind, what;
