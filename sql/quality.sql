-- Quality control: whom to trust, whether the workers agree, and what to look at again.
.import --csv sql/example.csv labels
.mode column

-- Who should be removed?
SELECT worker, votes, round(accuracy_high, 2) AS at_best, flag
FROM crowd_workers('labels') WHERE flag NOT IN ('ok', 'new');

-- Who copies whom?
SELECT worker_a, worker_b, shared, round(agreement, 2) AS agreement, flag
FROM crowd_worker_pairs('labels') WHERE flag <> 'ok';

-- Do the workers agree, with and without the flagged ones?
SELECT metric, round(value, 2) AS value, round(low, 2) AS low, round(high, 2) AS high
FROM crowd_agreement('labels');

SELECT round(crowd_agreement(item, worker, label), 2) AS alpha_of_the_rest
FROM labels WHERE worker IN (SELECT worker FROM crowd_workers('labels') WHERE flag = 'ok');

-- What goes back for another look, and to whom?
SELECT rank, item, label, round(confidence, 2) AS confidence, reason, ask_worker
FROM crowd_review('labels') LIMIT 5;

-- Why was a majority overruled?
SELECT item, consensus, worker, label, round(evidence, 2) AS evidence
FROM crowd_votes('labels')
WHERE item = (SELECT item FROM crowd_review('labels') WHERE reason = 'overruled_majority'
              ORDER BY confidence DESC LIMIT 1)
ORDER BY evidence DESC;

-- All of it as a page. To save it: SELECT writefile('report.html', crowd_report('labels'));
SELECT length(crowd_report('labels')) AS report_characters;
