-- The categories in doccano's database, db.sqlite3. A problem is a project's id.
--
--   SELECT * FROM crowd_truth('doccano_votes', 'by=problem');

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
