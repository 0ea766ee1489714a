-- Keep the consensus in the database, keep it current, and reuse what it has learned.
.import --csv sql/example.csv labels
.import --csv sql/example_gold.csv checked
.mode column

CREATE VIRTUAL TABLE consensus USING crowd_model(source=labels, gold=checked);
SELECT item, label, round(confidence, 3) AS confidence FROM consensus WHERE item = 'ticket-007';
SELECT worker, round(accuracy, 2) AS accuracy, flag FROM crowd_workers('consensus');

-- A new batch. Here it repeats a few of the votes under new ids.
CREATE TABLE batch AS SELECT * FROM labels WHERE item <= 'ticket-004';
UPDATE batch SET item = 'new-' || item;

-- Label it with the stored parameters, or fit it with the workers' record as the prior.
SELECT item, label, round(confidence, 3) AS confidence FROM crowd_truth('batch', 'model=consensus');
SELECT item, label, round(confidence, 3) AS confidence FROM crowd_truth('batch', 'history=consensus');

-- Or add it to the source, and bring the model up to date.
INSERT INTO labels SELECT * FROM batch;
SELECT crowd_stale('consensus') AS stale;
INSERT INTO consensus(command) VALUES ('update');
SELECT crowd_stale('consensus') AS stale, count(*) AS items FROM consensus;

-- How the fit was made. This table can be read without the extension.
SELECT generation, command, source, options FROM consensus_info;
