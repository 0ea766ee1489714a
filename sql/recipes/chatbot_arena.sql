-- Battles in the forms that Chatbot Arena and MT-Bench publish, from a table battles(model_a,
-- model_b, winner), or with winner_model_a, winner_model_b and winner_tie in place of winner.
-- The columns question_id, judge and anony are used if they are there.
--
--   SELECT * FROM crowd_ranking('arena_comparisons');
--   SELECT * FROM arena_left_out;

-- The natural join gives NULL for each column that the table lacks.
CREATE TEMP VIEW arena_answers AS
WITH verdicts AS (
  SELECT nullif(question_id, '') AS item, nullif(judge, '') AS worker, model_a, model_b, anony,
         CASE WHEN winner IN ('model_a', 'model_b') THEN iif(winner = 'model_a', 'left', 'right')
              WHEN winner = 'both_bad' OR winner = 'tie' OR winner LIKE 'tie (%)' THEN 'tie'
              WHEN winner_model_a + winner_model_b + winner_tie = 1
                THEN iif(winner_tie + 0, 'tie', iif(winner_model_a + 0, 'left', 'right'))
         END AS outcome
  FROM battles NATURAL LEFT JOIN (
    SELECT NULL AS question_id, NULL AS judge, NULL AS anony, NULL AS winner,
           NULL AS winner_model_a, NULL AS winner_model_b, NULL AS winner_tie WHERE 0)
)
SELECT *,
       CASE WHEN lower(anony) IN ('0', 'false') THEN 'battles in which the judge saw the names'
            WHEN (model_a <> '' AND model_b <> '') IS NOT TRUE THEN 'battles without two models'
            WHEN model_a = model_b THEN 'battles of a model against itself'
            WHEN outcome IS NULL THEN 'battles with no readable winner' END AS fault
FROM verdicts;

CREATE TEMP VIEW arena_comparisons AS
SELECT item, worker, model_a AS "left", model_b AS "right", outcome AS winner
FROM arena_answers WHERE fault IS NULL;

CREATE TEMP VIEW arena_left_out AS
SELECT fault AS what, count(*) AS count FROM arena_answers WHERE fault IS NOT NULL GROUP BY what;
