-- The categories in doccano's database, db.sqlite3. Its other answers are in doccano_tags,
-- doccano_spans, doccano_boxes and doccano_text, for crowd_tags and so on with by=problem.
--
--   SELECT * FROM crowd_truth('doccano_labels', 'by=problem');
--   SELECT * FROM doccano_left_out;

-- A row per tick. A problem is a project's id.
CREATE TEMP VIEW doccano_votes AS
SELECT c.example_id AS item, u.username AS worker, t.text AS label, t.project_id AS problem
FROM labels_category c
JOIN label_types_categorytype t ON t.id = c.label_id
JOIN auth_user u ON u.id = c.user_id
UNION ALL
-- Confirmed with no category, which in multi-label work means "none of these".
SELECT s.example_id, u.username, NULL, e.project_id
FROM examples_examplestate s
JOIN examples_example e ON e.id = s.example_id
JOIN auth_user u ON u.id = s.confirmed_by_id
WHERE (s.example_id, s.confirmed_by_id) NOT IN (SELECT example_id, user_id FROM labels_category);

-- doccano allows several categories by default, so a project has checkboxes only if there is one
-- category to tick, or if someone ticked several, or none on some examples and one on others.
CREATE TEMP VIEW doccano_projects AS
SELECT id AS project, collaborative_annotation AS shared,
       name || iif(count(*) OVER (PARTITION BY name) > 1, ' #' || id, '') AS title,
       id IN (SELECT project_id FROM labels_category JOIN examples_example e ON e.id = example_id
              GROUP BY example_id, user_id HAVING count(*) > 1
              UNION
              SELECT project_id FROM label_types_categorytype
              GROUP BY project_id HAVING count(*) = 1
              UNION
              SELECT problem FROM doccano_votes JOIN projects_project p ON p.id = problem
              WHERE NOT p.single_class_classification
              GROUP BY problem, worker HAVING count(label) BETWEEN 1 AND count(*) - 1)
         AS checkboxes,
       id IN (SELECT project_id FROM label_types_categorytype) AS has_categories
FROM projects_project;

-- The votes to fit. With checkboxes, each category is a yes/no problem of its own. A project with
-- shared annotations has one answer an example, which is everyone's and so is nobody's vote.
CREATE TEMP VIEW doccano_labels AS
WITH ticks AS MATERIALIZED (
  SELECT * FROM doccano_votes JOIN doccano_projects ON project = problem WHERE NOT shared
), boxes AS MATERIALIZED (
  SELECT DISTINCT project, label AS box FROM ticks WHERE checkboxes AND label IS NOT NULL
)
SELECT item, worker, iif(box IS NULL, label, iif(max(label IS box), 'yes', 'no')) AS label,
       title || coalesce('/' || box, '') AS problem
FROM ticks LEFT JOIN boxes USING (project)
WHERE coalesce(box, label) IS NOT NULL
GROUP BY item, worker, box;

CREATE TEMP VIEW doccano_names AS
SELECT username AS worker,
       coalesce(nullif(trim(first_name || ' ' || last_name), ''), username) AS name
FROM auth_user;

CREATE TEMP VIEW doccano_items AS
SELECT id AS item, coalesce(nullif(text, ''), upload_name) AS text, NULL AS link
FROM examples_example;

CREATE TEMP VIEW doccano_left_out AS
SELECT kind || ' in ' || title AS what, count(*) AS count
FROM (
  SELECT 'spans' AS kind, example_id FROM labels_span
  UNION ALL SELECT 'relations', example_id FROM labels_relation
  UNION ALL SELECT 'texts', example_id FROM labels_textlabel
  UNION ALL SELECT 'boxes', example_id FROM labels_boundingbox
  UNION ALL SELECT 'segments', example_id FROM labels_segmentation
  UNION ALL
  SELECT iif(shared, 'shared annotations', 'examples confirmed with no category'), item
  FROM doccano_votes JOIN doccano_projects ON project = problem
  WHERE iif(shared, label IS NOT NULL, label IS NULL AND has_categories AND NOT checkboxes)
)
JOIN examples_example e ON e.id = example_id
JOIN doccano_projects ON project = e.project_id
GROUP BY what;

-- A row per answer of any kind, and for tags, spans and boxes a blank one where a worker gave none
-- to an example that they confirmed or otherwise worked on.
CREATE TEMP VIEW doccano_kinds_answers AS
WITH given(kind, item, user_id, label, x, y, width, height) AS (
  SELECT 'tags', example_id, user_id, text, NULL, NULL, NULL, NULL
  FROM labels_category JOIN label_types_categorytype t ON t.id = label_id
  UNION ALL
  SELECT 'spans', example_id, user_id, text, start_offset, NULL, end_offset - start_offset, NULL
  FROM labels_span JOIN label_types_spantype t ON t.id = label_id
  UNION ALL
  SELECT 'boxes', example_id, user_id, text, x, y, width, height
  FROM labels_boundingbox JOIN label_types_categorytype t ON t.id = label_id
  UNION ALL
  SELECT 'text', example_id, user_id, text, NULL, NULL, NULL, NULL FROM labels_textlabel
  UNION ALL
  SELECT NULL, example_id, confirmed_by_id, NULL, NULL, NULL, NULL, NULL FROM examples_examplestate
), answers AS MATERIALIZED (
  SELECT iif(kind = 'tags' AND single_class_classification, 'classes', kind) AS kind, item,
         username AS worker, label, x, y, width, height, title AS problem, shared
  FROM given
  JOIN auth_user u ON u.id = user_id
  JOIN examples_example e ON e.id = item
  JOIN projects_project p ON p.id = e.project_id
  JOIN doccano_projects ON project = p.id
)
SELECT * FROM (SELECT DISTINCT item, worker, problem, shared FROM answers)
JOIN (SELECT DISTINCT kind, problem FROM answers WHERE kind IS NOT NULL) USING (problem)
LEFT JOIN answers USING (item, worker, problem, shared, kind);

CREATE TEMP VIEW doccano_tags AS
SELECT item, worker, label, problem FROM doccano_kinds_answers WHERE kind = 'tags' AND NOT shared;

CREATE TEMP VIEW doccano_spans AS
SELECT item, worker, x AS start, x + width AS "end", label, problem
FROM doccano_kinds_answers WHERE kind = 'spans' AND NOT shared;

CREATE TEMP VIEW doccano_boxes AS
SELECT item, worker, x, y, width, height, label, problem
FROM doccano_kinds_answers WHERE kind = 'boxes' AND NOT shared;

CREATE TEMP VIEW doccano_text AS
SELECT item, worker, label AS text, problem
FROM doccano_kinds_answers WHERE kind = 'text' AND label IS NOT NULL AND NOT shared;

CREATE TEMP VIEW doccano_kinds AS
SELECT kind, problem, count(label) AS answers
FROM doccano_kinds_answers WHERE NOT shared GROUP BY kind, problem;

-- What no view holds.
CREATE TEMP VIEW doccano_kinds_left_out AS
SELECT NULL AS kind, what, count FROM doccano_left_out
WHERE what LIKE 'relations in %' OR what LIKE 'segments in %'
UNION ALL
SELECT kind, iif(shared, 'shared annotations', 'examples confirmed with no text') || ' in ' || problem,
       count(*)
FROM doccano_kinds_answers WHERE iif(shared, label IS NOT NULL, label IS NULL AND kind = 'text')
GROUP BY kind, problem;
