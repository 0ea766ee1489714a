-- Other ways in: a query, your own column names, an aggregate, and a check of the input.
CREATE TABLE answers AS
SELECT item % 2 AS project, item AS photo, worker AS person, label AS choice
FROM crowd_simulate('items=40, workers=6, classes=2');
INSERT INTO answers VALUES (1, 1, 7, NULL), (1, 3, 7, '1.0');
.mode column

SELECT problem, severity, count, example
FROM crowd_check('answers', 'item=photo, worker=person, label=choice');

SELECT count(*) AS items
FROM crowd_truth(crowd_sql('SELECT photo, person, choice FROM answers WHERE project = ?', 1));

SELECT project, crowd_truth(photo, person, choice) ->> '$[0].label' AS first_label
FROM answers GROUP BY project;

SELECT photo, crowd_majority(choice) AS vote FROM answers GROUP BY photo LIMIT 3;
