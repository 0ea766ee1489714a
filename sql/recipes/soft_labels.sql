-- Training targets from a table or view labels(item, worker, label): the consensus, a weight for
-- the example, and every class's probability as a JSON object.
--
--   SELECT * FROM soft_labels;

CREATE TEMP VIEW soft_labels AS
SELECT item, t.label, t.confidence AS weight,
       json_group_object(CAST(p.label AS TEXT), p.probability) AS probabilities
FROM crowd_truth('labels') t JOIN crowd_posterior('labels') p USING (item)
WHERE t.votes > 0
GROUP BY item;
