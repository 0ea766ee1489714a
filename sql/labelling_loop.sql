-- A labelling loop: buy the votes that crowd_next asks for, until every item is settled.
-- From the project's root:  sqlite3 -cmd '.load build/crowd' < sql/labelling_loop.sql
-- docs/labelling-loop.md explains the steps.

-- What twelve simulated workers would answer about each item. An app would ask them instead.
CREATE TABLE would_say AS
SELECT * FROM crowd_simulate('items=300, workers=12, votes_per_item=12, spammers=2, seed=1');
CREATE TABLE tasks AS SELECT DISTINCT item FROM would_say;
CREATE TABLE staff AS SELECT DISTINCT worker FROM would_say;

CREATE TABLE votes(item INTEGER, worker INTEGER, label INTEGER, UNIQUE (item, worker));
CREATE VIRTUAL TABLE live USING crowd_model(source=votes, classes=[0, 1, 2]);
CREATE TRIGGER vote_added AFTER INSERT ON votes BEGIN
  INSERT INTO live(command, item) VALUES ('update', new.item);
END;

CREATE VIEW queue AS
SELECT item, worker FROM crowd_next('live', 'items=tasks, available=staff, max_votes=7');

-- The shell has no loops, so a row in this table stands for a round: one more vote on each open
-- item, and then a full update, which learns about the workers.
CREATE TABLE rounds(round INTEGER PRIMARY KEY, asked);
CREATE TRIGGER round_started AFTER INSERT ON rounds BEGIN
  UPDATE rounds SET asked = (SELECT count(*) FROM queue) WHERE round = new.round;
  INSERT INTO votes SELECT item, worker, label FROM queue JOIN would_say USING (item, worker);
  INSERT INTO live(command) VALUES ('update');
END;
INSERT INTO rounds(round) VALUES (1), (2), (3), (4), (5), (6), (7);

.mode column
SELECT * FROM rounds;
SELECT (SELECT count(*) FROM votes) AS votes, (SELECT count(*) FROM queue) AS still_open,
       round(avg(label = truth), 3) AS accuracy
FROM live JOIN (SELECT DISTINCT item, truth FROM would_say) USING (item);
