-- What `./run demo` shows. It has imported the table labels, and made demo(options, report).
.mode box

.print Input
SELECT method, votes, items, workers, classes, skipped
FROM demo, crowd_summary('labels', demo.options);
.mode list
SELECT severity || ': ' || problem || ' (' || count || '): ' || advice
FROM demo, crowd_check('labels', demo.options);
.mode box

.print
.print Consensus: the first ten items
SELECT item, label, round(confidence, 3) AS confidence, votes, agreeing
FROM demo, crowd_truth('labels', demo.options) LIMIT 10;

.print
.print Workers: the twenty with the most votes, best first
SELECT worker, votes, round(accuracy, 2) AS accuracy,
       printf('%.2f to %.2f', accuracy_low, accuracy_high) AS "95% interval", flag
FROM (SELECT * FROM demo, crowd_workers('labels', demo.options) ORDER BY votes DESC LIMIT 20)
ORDER BY accuracy DESC;

.mode list
.print
SELECT 'The full report is in ' || report
FROM demo WHERE writefile(report, crowd_report('labels', options));
