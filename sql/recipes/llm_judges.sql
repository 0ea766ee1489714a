-- A panel of LLM judges, from a table judgments(item, model, response, swapped). A response holds
-- a JSON object with a "verdict", perhaps inside a code fence or prose. Where two answers A and B
-- are compared, swapped is 1 if they were shown in reverse; otherwise it is 0.
--
--   SELECT * FROM crowd_truth('judge_votes');

-- The worker is the model, not the run: samples of one model share its mistakes, and the default
-- repeats=most_frequent counts them once. An unreadable response has a NULL label, and is skipped.
CREATE TEMP VIEW judge_votes AS
WITH objects AS (
  -- From the first { to the last }.
  SELECT item, model, swapped,
         substr(rtrim(response, replace(response, '}', '')), instr(response, '{')) AS object
  FROM judgments
), verdicts AS (
  SELECT item, model, swapped,
         iif(json_valid(object), lower(trim(object ->> 'verdict')), NULL) AS verdict
  FROM objects
)
SELECT item, model AS worker,
       CASE WHEN swapped AND verdict = 'a' THEN 'b'
            WHEN swapped AND verdict = 'b' THEN 'a'
            ELSE verdict END AS label
FROM verdicts;
