-- Known answers: pin them to steer the fit, or only measure against them.
.import --csv sql/example.csv labels
.import --csv sql/example_gold.csv checked
.mode column

SELECT item, label, round(confidence, 3) AS confidence, is_gold
FROM crowd_truth('labels', 'gold=checked') LIMIT 6;

-- With gold_use=score the fit never sees the answers, so the two accuracies are independent.
SELECT worker, round(accuracy, 2) AS estimated, round(gold_accuracy, 2) AS on_gold, gold_votes
FROM crowd_workers('labels', 'gold=checked, gold_use=score') ORDER BY on_gold DESC;
