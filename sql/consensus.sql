-- The main job. Run it from the project's root:
--   sqlite3 -cmd '.load build/crowd' < sql/consensus.sql
-- example.csv is simulated: ten workers of differing skill sort 300 tickets into four classes.
.import --csv sql/example.csv labels
.mode column

-- The consensus, and how sure it is.
SELECT item, label, round(confidence, 3) AS confidence, votes, agreeing
FROM crowd_truth('labels') LIMIT 5;

-- Who is right how often.
SELECT worker, votes, round(accuracy, 2) AS accuracy, flag
FROM crowd_workers('labels') ORDER BY accuracy DESC;

-- What one worker answers when the ticket is a feature request.
SELECT given_label, round(probability, 2) AS probability
FROM worker_confusion('labels', 'dawid_skene')
WHERE worker = 'mixes_up' AND true_label = 'feature';

-- Results join like any table: the items on which the consensus overrules plain voting.
SELECT count(*) AS overruled
FROM crowd_truth('labels') AS model
JOIN crowd_truth('labels', 'majority') AS vote USING (item)
WHERE model.label <> vote.label AND NOT vote.tied;
