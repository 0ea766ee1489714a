-- Adds ratings, tags, spans, boxes and text to the predictions of label_studio_import.sql. Read it
-- after that and label_studio_kinds.sql, and fill the tables of the kinds that you have.
--
--   INSERT INTO label_studio_truth_spans
--     SELECT * FROM crowd_spans('label_studio_spans', 'by=problem, gold=label_studio_spans_gold');
--   INSERT INTO label_studio_truth_boxes
--     SELECT * FROM crowd_boxes('label_studio_boxes', 'by=problem, gold=label_studio_boxes_gold');
--   SELECT project, writefile('predictions-' || project || '.json', predictions) AS bytes
--   FROM label_studio_import;

CREATE TEMP TABLE IF NOT EXISTS label_studio_truth AS SELECT * FROM crowd_truth('none') LIMIT 0;
CREATE TEMP TABLE label_studio_truth_ratings AS SELECT * FROM crowd_ratings('none') LIMIT 0;
CREATE TEMP TABLE label_studio_truth_tags AS SELECT * FROM crowd_tags('none') LIMIT 0;
CREATE TEMP TABLE label_studio_truth_spans AS SELECT * FROM crowd_spans('none') LIMIT 0;
CREATE TEMP TABLE label_studio_truth_boxes AS SELECT * FROM crowd_boxes('none') LIMIT 0;
CREATE TEMP TABLE label_studio_truth_text AS SELECT * FROM crowd_text('none') LIMIT 0;

DROP VIEW IF EXISTS label_studio_kinds_import_entries;
CREATE TEMP VIEW label_studio_kinds_import_entries AS
WITH answers AS MATERIALIZED (SELECT * FROM label_studio_kinds_answers),
places AS MATERIALIZED (
  SELECT DISTINCT project, problem, kind, question, to_name, type, frame, task, page, item
  FROM answers
), classes AS MATERIALIZED (
  SELECT problem, label, min(ticks) AS ticks FROM answers GROUP BY problem, label
), scales AS MATERIALIZED (
  SELECT problem, min(answer ->> type) AS least, max(answer ->> type) AS most,
         min(answer ->> type = round(answer ->> type)) AS is_whole
  FROM answers WHERE kind = 'ratings' GROUP BY problem
), quotes AS MATERIALIZED (
  SELECT item, to_name, answer ->> 'start' AS x, answer ->> 'end' AS x_end,
         min(answer ->> 'text') AS quote
  FROM answers WHERE kind = 'spans' GROUP BY 1, 2, 3, 4
), marks AS MATERIALIZED (
  -- A span is a box of height 1.
  SELECT row_number() OVER () AS mark, p.*, x, x_end, y, y_end, place, confidence, ticks
  FROM (SELECT group_key, item, start AS x, "end" AS x_end, 0 AS y, 1 AS y_end, label, confidence,
               json_object('start', start, 'end', "end") AS place
        FROM label_studio_truth_spans
        UNION ALL
        SELECT group_key, item, x, x + width, y, y + height, label, confidence,
               -- The import refuses more than 100, which the box around a turned one may reach.
               json_object('x', min(x, 100), 'y', min(y, 100), 'width', min(width, 100),
                           'height', min(height, 100), 'rotation', 0)
        FROM label_studio_truth_boxes) m
  JOIN places p ON p.problem = m.group_key AND p.item = m.item
  LEFT JOIN classes c ON c.problem = m.group_key AND c.label IS m.label
  WHERE x IS NOT NULL
), regions AS MATERIALIZED (
  SELECT m.*, json_patch(place, json_object('text', quote)) AS whole_place
  FROM marks m LEFT JOIN quotes USING (item, to_name, x, x_end)
  WHERE type NOT IN ('choices', 'taxonomy')
), overlaps AS (
  SELECT r.mark, r.whole_place, c.problem, c.item, c.ticks, c.confidence,
         1.0 * max(0, min(r.x_end, c.x_end) - max(r.x, c.x))
             * max(0, min(r.y_end, c.y_end) - max(r.y, c.y)) AS shared,
         (r.x_end - r.x) * (r.y_end - r.y) + (c.x_end - c.x) * (c.y_end - c.y) AS areas
  FROM regions r JOIN marks c USING (item, to_name) WHERE c.type IN ('choices', 'taxonomy')
), parts AS (
  SELECT problem, item, mark, whole_place AS place, ticks, confidence AS score FROM regions
  UNION ALL
  -- A choice about a region goes with the region that it overlaps most.
  SELECT problem, item, mark, whole_place, ticks, confidence
  FROM (SELECT *, max(shared / (areas - shared)) FROM overlaps WHERE shared > 0
        GROUP BY mark, problem)
  UNION ALL
  SELECT group_key, item, NULL, '{}',
         nullif(json_group_array(c.ticks -> '$[0]') FILTER (WHERE present), '[]'),
         min(iif(present, probability, 1 - probability))
  FROM label_studio_truth_tags t JOIN classes c ON c.problem = group_key AND c.label = t.label
  GROUP BY group_key, item
  UNION ALL
  -- A rating stays within the values that were given, and is whole if they all are.
  SELECT group_key, item, NULL, '{}',
         json_quote(iif(is_whole, CAST(round(max(least, min(most, value))) AS INTEGER),
                        max(least, min(most, value)))), NULL
  FROM label_studio_truth_ratings JOIN scales ON problem = group_key WHERE value IS NOT NULL
  UNION ALL
  SELECT group_key, item, NULL, '{}', iif(text <> '', json_array(CAST(text AS TEXT)), NULL), support
  FROM label_studio_truth_text
), entries AS MATERIALIZED (
  SELECT *, 'sqlite-crowd-' || coalesce(mark, question || coalesce('-' || page, '')) AS id,
         -- The import refuses a nested choice's path, and takes its last step.
         iif(type = 'choices',
             (SELECT json_group_array(iif(t.type = 'array', t.value ->> '$[#-1]', t.value))
              FROM json_each(ticks) t), ticks) AS written
  FROM parts JOIN places USING (problem, item)
)
SELECT project, task, question, score,
       iif(coalesce(mark, ticks) IS NULL, NULL, json_patch(
         json_object('id', id, 'from_name', question, 'to_name', to_name, 'type', type, 'value',
                     json_patch(place, json_object(iif(kind = 'text', 'text', type),
                                                   json(written)))),
         json_object('item_index', page))) AS entry
FROM entries
UNION ALL
SELECT project, task, frame, score,
       json_patch(json_object('id', id, 'from_name', frame, 'to_name', to_name,
                              'type', 'rectangle', 'value', json(place)),
                  json_object('item_index', page))
FROM entries WHERE type = 'labels' AND frame IS NOT NULL
UNION ALL
-- A task on which no mark is kept has a prediction too.
SELECT project, task, question, NULL, NULL FROM places
WHERE kind = 'spans' AND EXISTS (SELECT * FROM label_studio_truth_spans)
   OR kind = 'boxes' AND EXISTS (SELECT * FROM label_studio_truth_boxes);
