-- Multi-label answers as one yes/no problem per class, from a table or view tags(item, worker,
-- label) with a row per ticked class. A worker who ticked nothing needs a row with a NULL label.
--
--   SELECT item, group_key AS tag, confidence
--   FROM crowd_truth('tag_votes', 'by=problem') WHERE label = 'yes';

-- A row that holds a known answer in a column gold is no worker's "none of these". The natural join
-- gives NULL if there is no such column.
CREATE TEMP VIEW tag_votes AS
SELECT item, worker, iif(max(tags.label IS class.label), 'yes', 'no') AS label,
       class.label AS problem
FROM tags NATURAL LEFT JOIN (SELECT NULL AS gold WHERE 0),
     (SELECT DISTINCT label FROM tags WHERE label <> '') class
WHERE tags.label IS NOT NULL OR gold IS NULL
GROUP BY item, worker, class.label;
