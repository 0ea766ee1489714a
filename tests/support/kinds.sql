-- A small simulated crowd for each kind of answer but classes, in a table of the kind's name, with
-- known answers in KIND_gold. Every table has a column part, for by=.
CREATE TEMP VIEW drawn AS
SELECT item, 'w' || worker AS worker, label AS said, truth, item % 2 AS part,
       (item * 7 + worker * 3) % 3 AS slip
FROM crowd_simulate('items=24, workers=5, classes=4, votes_per_item=3, seed=3');

CREATE TABLE ratings AS SELECT item, worker, said + slip / 2.0 AS value, part FROM drawn;
CREATE TABLE ratings_gold AS SELECT DISTINCT item, truth AS value FROM drawn WHERE item < 7;

CREATE TABLE comparisons AS
SELECT item, worker, 'c' || (item % 5) AS "left", 'c' || ((item + 1 + item / 5 % 3) % 5) AS "right",
       CASE said WHEN 0 THEN 'tie' WHEN 1 THEN 'right' ELSE 'left' END AS winner, part
FROM drawn;
CREATE TABLE comparisons_gold AS
SELECT DISTINCT "left" AS contender, item % 5 AS score FROM comparisons;

CREATE TABLE tags AS
SELECT item, worker, 't' || said AS label, part FROM drawn
UNION ALL SELECT item, worker, 'extra', part FROM drawn WHERE item % 3 = 0 AND slip < 2;
UPDATE tags SET label = NULL WHERE item = 23;
CREATE TABLE tags_gold AS SELECT DISTINCT item, 't' || truth AS label FROM drawn WHERE item < 7;

CREATE TABLE spans AS
SELECT item, worker, 10 * said AS start, 10 * said + 5 + slip / 2 AS "end", 'A' AS label, part
FROM drawn
UNION ALL SELECT item, worker, 50, 58, 't' || said, part FROM drawn WHERE item % 3 = 0
UNION ALL SELECT 25, 'w1', NULL, NULL, NULL, 1;
CREATE TABLE spans_gold AS
SELECT DISTINCT item, 10 * truth AS start, 10 * truth + 5 AS "end", 'A' AS label
FROM drawn WHERE item < 7;

CREATE TABLE boxes AS
SELECT item, worker, 20 * start AS x, start + 7 AS y, 20 * ("end" - start) AS width,
       start - start + 60 AS height, label, part
FROM spans;
CREATE TABLE boxes_gold AS
SELECT item, 20 * start AS x, start + 7 AS y, 100 AS width, 60 AS height, label FROM spans_gold;

CREATE TABLE text AS
SELECT item, worker, 'Take ' || said || ' of item ' || item || iif(slip = 0, ' now', '') AS text, part
FROM drawn;
CREATE TABLE text_gold AS
SELECT DISTINCT item, 'Take ' || truth || ' of item ' || item AS text FROM drawn WHERE item < 7;

DROP VIEW drawn;
