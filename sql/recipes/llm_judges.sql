-- A panel of LLM judges, from a table judgments(item, model, response, swapped). A response holds
-- a "verdict" in JSON, perhaps inside a code fence or prose, or [[A>B]], or "Verdict: A".
-- Where two answers A and B are compared, swapped is 1 or true if they were shown in reverse.
--
--   SELECT * FROM crowd_truth('judge_votes');
--   SELECT * FROM judge_left_out;
--
-- To rank what was compared, name A and B in the further columns model_a and model_b, and pass
-- judge_comparisons to crowd_ranking. crowd_measures then gives each judge's left_bias and flip_rate.

-- The verdict as it was written. Models break their JSON with raw newlines, and put braces in their
-- prose, so failing valid JSON the text after the last mark is read.
CREATE TEMP VIEW judge_verdicts AS
WITH responses AS MATERIALIZED (
  SELECT row_number() OVER () AS place, item, model, swapped,
         substr(lower(response), 1, 40) AS start,
         -- From the first { to the last }.
         iif(instr(response, '}'),
             lower(substr(rtrim(response, replace(response, '}', '')), instr(response, '{'))), NULL)
           AS object,
         -- The text as a JSON array of one string, which a replacement can cut at each mark.
         json_array(lower(response)) AS whole
  FROM judgments NATURAL LEFT JOIN (SELECT NULL AS swapped WHERE 0)  -- The column is optional.
), tails AS MATERIALIZED (
  SELECT place, item, model, swapped, start, object,
         ltrim(nullif(replace(replace(whole, 'verdict\":', '","'), 'verdict'':', '","'), whole)
               ->> '$[#-1]', char(9, 10, 13, 32)) AS after_key,
         nullif(replace(whole, '[[', '","'), whole) ->> '$[#-1]' AS after_bracket,
         ltrim(nullif(replace(replace(whole, 'verdict**:', '","'), 'verdict:', '","'), whole)
               ->> '$[#-1]', '*' || char(9, 10, 13, 32)) AS after_heading
  FROM responses
), headings AS MATERIALIZED (
  SELECT *, trim(substr(after_heading, 1, instr(after_heading || char(10), char(10)) - 1),
                 '*.!"''`' || char(9, 13, 32)) AS heading
  FROM tails
)
SELECT place, item, model, swapped,
       CASE WHEN iif(json_valid(object), object -> 'verdict', NULL) IS NOT NULL
              THEN object ->> 'verdict'
            WHEN after_key GLOB '"*"*' OR after_key GLOB '''*''*'
              THEN substr(after_key, 2, instr(substr(after_key, 2), substr(after_key, 1, 1)) - 1)
            WHEN after_key GLOB '[0-9]*[,}]*' THEN CAST(after_key AS NUMERIC)
            WHEN after_key GLOB 'true*' OR after_key GLOB 'false*' THEN after_key GLOB 't*'
            WHEN instr(after_bracket, ']]') BETWEEN 2 AND 30
             AND NOT instr(substr(after_bracket, 1, instr(after_bracket, ']]')), ',')
              THEN substr(after_bracket, 1, instr(after_bracket, ']]') - 1)
            -- One word, as in "Verdict: PASS", unless the judges choose between A and B.
            WHEN heading <> '' AND heading NOT GLOB '*[^a-z0-9_-]*'
             AND NOT (SELECT max(' ' || heading GLOB '*[ _][ab]') FROM headings) THEN heading
       END AS verdict,
       -- In plain prose, only a word for A, B or a tie is a verdict.
       coalesce(substr(after_heading, 1, instr(after_heading || char(10), char(10)) - 1),
                start) AS prose,
       after_bracket LIKE 'c]]%' AS bracketed_c
FROM headings;

-- The verdict with the swap undone. fault says why a response is no vote.
CREATE TEMP VIEW judge_answers AS
WITH words(word, label) AS MATERIALIZED (
  SELECT noun.value || side.key || ending.value, side.value
  FROM json_each('["", "response", "assistant", "answer", "model", "option", "output", "candidate",
                   "solution", "summary"]') noun,
       json_each('{"a": "a", "b": "b", "c": "c", "d": "d", "e": "e", "1": "a", "2": "b"}') side,
       json_each('["", "isbetter", "wins"]') ending
  WHERE noun.value <> '' OR side.key >= 'a'
  UNION ALL
  SELECT key, value FROM json_each('{"a>b": "a", "a>>b": "a", "b<a": "a", "b<<a": "a",
    "b>a": "b", "b>>a": "b", "a<b": "b", "a<<b": "b", "a=b": "tie", "b=a": "tie", "tie": "tie"}')
), verdicts AS MATERIALIZED (
  SELECT place, item, model, nullif(trim(verdict), '') AS verdict, bracketed_c,
         replace(replace(replace(
           trim(coalesce(verdict, prose), '*.!"''`[]()' || char(9, 10, 13, 32)),
           ' ', ''), '_', ''), '(', '') AS word,
         CASE WHEN lower(trim(swapped)) IN ('1', '1.0', 'true', 't', 'yes', 'y') THEN 1
              WHEN coalesce(lower(trim(swapped)), '') IN ('0', '0.0', 'false', 'f', 'no', 'n', '')
                THEN 0 END AS swapped
  FROM judge_verdicts
), votes AS MATERIALIZED (
  SELECT place, item, model, swapped,
         CASE WHEN swapped IS NULL THEN NULL
              WHEN word GLOB '*[12]*' AND NOT (SELECT max(swapped) FROM verdicts) THEN verdict
              WHEN swapped AND label = 'a' THEN 'b'
              WHEN swapped AND label = 'b' THEN 'a'
              -- Where pairs are compared, [[C]] is the usual mark of a tie.
              WHEN verdict = 'c' AND bracketed_c AND (SELECT max(swapped) FROM verdicts) THEN 'tie'
              ELSE coalesce(label, verdict) END AS label
  FROM verdicts LEFT JOIN words USING (word)
), counts AS (
  SELECT item, model, swapped, label,
         count(*) = max(count(*)) OVER (PARTITION BY item, model, swapped) AS commonest
  FROM votes WHERE label IS NOT NULL GROUP BY item, model, swapped, label
), undecided AS MATERIALIZED (
  -- The judge saw both orders, and no answer is its commonest in both.
  SELECT item, model, 1 AS undecided FROM counts WHERE commonest GROUP BY item, model
  HAVING count(DISTINCT swapped) = 2 AND count(DISTINCT label) = count(*)
)
SELECT place, item, model, label,
       CASE WHEN swapped IS NULL THEN 'responses whose swapped is neither true nor false'
            WHEN label IS NULL THEN 'responses with no readable verdict'
            WHEN undecided THEN 'verdicts that changed with the order of the pair' END AS fault
FROM votes LEFT JOIN undecided USING (item, model);

-- The worker is the model, not the run: samples of one model share its mistakes, and the default
-- repeats=most_frequent counts them once. A response that is no vote has a NULL label.
CREATE TEMP VIEW judge_votes AS
SELECT item, model AS worker, iif(fault IS NULL, label, NULL) AS label
FROM judge_answers ORDER BY place;

CREATE TEMP VIEW judge_left_out AS
SELECT fault || coalesce(', by ' || model, '') AS what, count(*) AS count
FROM judge_answers WHERE fault IS NOT NULL GROUP BY what;

-- Each verdict as it was given, with the contenders on the sides on which the judge saw them.
CREATE TEMP VIEW judge_sides AS
WITH pairs AS MATERIALIZED (
  SELECT row_number() OVER () AS place,
         coalesce(model_a, 'a') AS first, coalesce(model_b, 'b') AS second,
         coalesce(lower(trim(swapped)) IN ('1', '1.0', 'true', 't', 'yes', 'y'), 0) AS swapped
  FROM judgments NATURAL LEFT JOIN (SELECT NULL AS swapped, NULL AS model_a, NULL AS model_b WHERE 0)
)
SELECT item, model AS worker,
       iif(swapped, second, first) AS "left", iif(swapped, first, second) AS "right",
       CASE WHEN label IN ('a', 'b') THEN iif((label = 'a') <> swapped, 'left', 'right')
            WHEN label IN ('tie', 'c') THEN 'tie' END AS winner,
       iif(label IS NULL, fault, 'verdicts that are neither A, B nor a tie') AS fault
FROM judge_answers JOIN pairs USING (place);

-- A verdict that changed with the order stays, as it shows the judge's bias.
CREATE TEMP VIEW judge_comparisons AS
SELECT item, worker, "left", "right", winner FROM judge_sides WHERE winner IS NOT NULL;

CREATE TEMP VIEW judge_kinds_left_out AS
SELECT 'comparisons' AS kind, fault || coalesce(', by ' || worker, '') AS what, count(*) AS count
FROM judge_sides WHERE winner IS NULL GROUP BY what;
