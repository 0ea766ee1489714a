-- Simulated data for the guide docs/llm-judges.md. Two systems reply to 1,500 prompts, and three
-- judges call each reply a pass or a fail. Each errs at random, and all miss the subtle failures.

-- Seeded uniform draws: Park and Miller's generator.
CREATE TEMP TABLE draws(n INTEGER PRIMARY KEY, u);
WITH RECURSIVE stream(n, state) AS (
  VALUES (0, 20240131)
  UNION ALL SELECT n + 1, state * 48271 % 2147483647 FROM stream WHERE n < 30000)
INSERT INTO draws SELECT n, state / 2147483647.0 FROM stream;

-- The truth, which you would not have. Hard prompts trouble both systems.
CREATE TABLE replies AS
WITH systems(place, system, bar) AS (VALUES (0, 'old', 0.30), (1, 'new', 0.22))
SELECT 2 * prompt.n + place + 1 AS item, prompt.n + 1 AS prompt, system,
       iif(0.8 * prompt.u + 0.2 * own.u < bar, 'fail', 'pass') AS truth,
       subtle.u < 0.08 AS subtle
FROM draws prompt, systems
JOIN draws own ON own.n = 1500 + 2 * prompt.n + place
JOIN draws subtle ON subtle.n = 4500 + 2 * prompt.n + place
WHERE prompt.n < 1500;

CREATE TEMP VIEW answers AS
WITH raters(number, worker, error, misses_subtle) AS (
  VALUES (0, 'judge-large', 0.12, 1), (1, 'judge-medium', 0.20, 1), (2, 'judge-small', 0.30, 1),
         (3, 'person-1', 0.05, 0), (4, 'person-2', 0.06, 0), (5, 'person-3', 0.08, 0))
SELECT item, prompt, system, worker,
       iif((truth = 'fail' AND NOT (subtle AND misses_subtle)) <> (u < error), 'fail', 'pass')
         AS label
FROM replies, raters JOIN draws ON n = 7500 + 6 * item + number;

CREATE TABLE verdicts AS SELECT * FROM answers WHERE worker LIKE 'judge%';
-- The judges and three simulated people on the first hundred prompts.
CREATE TABLE panel AS SELECT item, worker, label FROM answers WHERE prompt <= 100;
DROP VIEW answers;
DROP TABLE draws;

SELECT count(*) || ' verdicts on ' || count(DISTINCT item) || ' replies' AS made FROM verdicts;
