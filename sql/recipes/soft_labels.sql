-- Training targets from a table or view labels(item, worker, label): the consensus, a weight for
-- the example, and every class's probability as a JSON object.
--
--   SELECT * FROM soft_labels;

CREATE TEMP VIEW soft_labels AS
SELECT item, label, confidence AS weight,
       (SELECT json_group_object(CAST(p.label AS TEXT), p.probability)
        FROM crowd_posterior('labels') p WHERE p.item = t.item) AS probabilities
FROM crowd_truth('labels') t
WHERE votes > 0;
