"""Several processes that vote through the trigger, and processes that are killed while they do."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time

import pytest
from harness import ROOT, connect, rows, value
from live import assert_counts_are_current, follow
from stored import agreement, command, create, labels_of, simulate


def start(program, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", program, *map(str, arguments)],
        cwd=ROOT / "tests" / "support",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


# Works through its own queue, and now and then runs a full update.
ANNOTATOR = """
import sys, time
from harness import connect, rows
path, name = sys.argv[1:]
db = connect(path, timeout=120)
db.execute("PRAGMA synchronous = off")
print("ready", flush=True)
input()
done = 0
while found := rows(db, "SELECT item FROM crowd_next('m', ?)",
                    f"for={name}, budget=1, items=truth, settle=1"):
    db.execute("INSERT INTO labels SELECT item, ?, label FROM truth WHERE item = ?",
               [name, *found[0]])
    done += 1
    if done % 25 == 0:
        db.execute("INSERT INTO m(command) VALUES ('update')")
    time.sleep(0.002)
"""


@pytest.mark.release_build
def test_four_processes_lose_no_vote(tmp_path):
    db = connect(tmp_path / "live.db")
    db.execute("PRAGMA journal_mode = wal")
    simulate(db, "items=60, seed=1")
    db.execute("DELETE FROM labels")
    create(db)
    follow(db)
    annotators = [start(ANNOTATOR, tmp_path / "live.db", name) for name in "abcd"]
    for annotator in annotators:
        assert annotator.stdout.readline() == "ready\n"
    for annotator in annotators:
        print(file=annotator.stdin, flush=True)
    for annotator in annotators:
        annotator.communicate()
    assert [annotator.returncode for annotator in annotators] == [0] * 4
    turns = "SELECT count(*) FROM labels a JOIN labels b ON b.rowid = a.rowid + 1"
    assert value(db, f"{turns} WHERE a.worker <> b.worker") > 3
    assert rows(db, "SELECT count(*), min(votes), max(votes) FROM m") == [(60, 4, 4)]
    assert value(db, "SELECT count(*) FROM labels") == 240
    assert labels_of(db, "m") == labels_of(db, "truth")
    assert_counts_are_current(db)


# Forks a process for each line that it reads, which reports its id and then each committed vote.
VOTERS = """
import itertools, os, sys
from harness import connect
for line in sys.stdin:
    if os.fork() == 0:
        db = connect(sys.argv[1])
        db.executescript("PRAGMA cache_size = 1; PRAGMA synchronous = off; SELECT * FROM m")
        print(os.getpid(), flush=True)
        for item in itertools.count(int(line)):
            db.execute("INSERT INTO labels VALUES (?, ?, ?)", [item, "w" + line.strip(), item % 3])
            os.write(1, b"voted\\n")  # A print may be two writes, and be killed between them.
    os.wait()
    print("ended", flush=True)
"""


@pytest.mark.release_build
@pytest.mark.parametrize("mode", ["wal", "delete"], ids="{}-mode".format)
def test_a_process_killed_fifty_times_leaves_a_whole_model(tmp_path, mode):
    db = connect(tmp_path / "live.db")
    db.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA synchronous = off")
    simulate(db, "items=30, seed=1")
    create(db)
    follow(db)
    moments = random.Random(1)
    other = connect(tmp_path / "live.db", timeout=0)
    while_writing = 0
    with start(VOTERS, tmp_path / "live.db") as voters:
        for turn in range(50):
            print(turn, file=voters.stdin, flush=True)
            voter = int(voters.stdout.readline())
            assert voters.stdout.readline() == "voted\n"
            time.sleep(moments.uniform(0, 0.004))
            os.kill(voter, signal.SIGSTOP)  # To see whether it holds the lock.
            try:
                other.executescript("BEGIN IMMEDIATE; ROLLBACK")
            except sqlite3.OperationalError:
                while_writing += 1
            os.kill(voter, signal.SIGKILL)
            reported = 1 + len(list(iter(voters.stdout.readline, "ended\n")))
            kept = value(db, "SELECT count(*) FROM labels WHERE worker = ?", f"w{turn}")
            assert kept in (reported, reported + 1)
            assert_counts_are_current(db)
    assert while_writing >= 25
    command(db, "update")
    assert agreement(labels_of(db, "m"), labels_of(db, "crowd_truth('labels')")) == 1
