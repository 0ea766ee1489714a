-- A Snorkel label matrix L, saved with json.dump(L.tolist(), file). Items and workers are its row
-- and column numbers, from 0. A row on which every function abstains comes back with a NULL label.
--
--   CREATE TABLE snorkel AS SELECT readfile('matrix.json') AS content;
--   SELECT * FROM crowd_truth('snorkel_votes', 'method=majority');

CREATE TEMP VIEW snorkel_votes AS
SELECT example.key AS item, cell.key AS worker, nullif(cell.value, -1) AS label
FROM snorkel, json_each(CAST(content AS TEXT)) example, json_each(example.value) cell;

-- A function that gives one class or abstains tells nothing by its label, only by firing. In a
-- two-class matrix, this view counts such a function's abstention as a vote for the other class.
--
--   SELECT * FROM crowd_truth('snorkel_binary_votes');
CREATE TEMP VIEW snorkel_binary_votes AS
SELECT item, worker,
       coalesce(label, iif(min(label) OVER own = max(label) OVER own, 1 - min(label) OVER own, NULL))
         AS label
FROM snorkel_votes
WINDOW own AS (PARTITION BY worker);
