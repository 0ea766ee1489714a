"""The max-margin methods and the accuracy report, as a user meets them."""

import json
import os
import subprocess
import sys

import pytest
from harness import ROOT, make_labels, records, rows, value

SVM_METHODS = ["m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"]


@pytest.fixture
def crowd(db):
    """The last two workers answer at random."""
    db.execute(
        """CREATE TABLE labels AS SELECT item, worker, label
           FROM crowd_simulate('items=600, workers=8, spammers=2, votes_per_item=6')"""
    )
    return db


@pytest.mark.parametrize("method", ["weighted_majority", *SVM_METHODS])
def test_spammers_get_the_lowest_weights(crowd, method):
    by_weight = rows(crowd, "SELECT worker FROM crowd_workers('labels', ?) ORDER BY weight", method)
    assert sorted(by_weight[:2]) == sorted(by_weight)[-2:]


@pytest.mark.parametrize("method", SVM_METHODS)
def test_the_summary_shows_what_tuning_chose(crowd, method):
    tuned = f"method={method}, tune=likelihood, c=7, margin=7"
    options = json.loads(value(crowd, "SELECT options FROM crowd_summary('labels', ?)", tuned))
    assert options["c"] in [2**power for power in range(-8, 1)]
    assert options["margin"] in [1, 3, 5]
    fixed = f"method={method}, c={options['c']}, margin={options['margin']}"
    truth = "SELECT * FROM crowd_truth('labels', ?)"
    assert records(crowd, truth, tuned) == records(crowd, truth, fixed)


@pytest.mark.parametrize("method", ["weighted_majority", *SVM_METHODS])
def test_repeated_votes_count_when_asked(db, method):
    agreed = "; ".join(f"{item}: a={item % 2} b={item % 2} c={item % 2}" for item in range(1, 9))
    make_labels(db, f"{agreed}; 9: a=1 a=1 a=1 a=1 a=1 a=1 b=0 c=0")
    label = "SELECT label FROM crowd_truth('labels', ?) WHERE item = 9"
    assert value(db, label, method) == 0
    assert value(db, label, f"method={method}, repeats=all") == 1


def test_the_accuracy_report_matches_a_hand_calculation(tmp_path):
    # Right at 2/3, wrong at 1, and a tie at 1/2 that holds the truth.
    (tmp_path / "tiny").mkdir()
    votes = ["1,a,x", "1,b,x", "1,c,y", "2,a,z", "2,b,z", "3,a,x", "3,b,y", "4,a,x"]
    (tmp_path / "tiny" / "labels.csv").write_text("\n".join(["item,worker,label", *votes]))
    (tmp_path / "tiny" / "truth.csv").write_text("item,label\n1,x\n2,x\n3,y\n")
    report = subprocess.check_output(
        [sys.executable, ROOT / "tests/bench/accuracy.py", tmp_path, "--methods=majority,kos"],
        env={**os.environ, "PYTHONPATH": str(ROOT / "tests/support")},
        text=True,
    )
    error, ece, _ = report.split("\n## ")[1:]
    assert "| `majority` | 50.00 | 50.00 |" in error
    assert "| `kos` | - | - |" in error
    assert "| `majority` | 44.4 | 44.4 |" in ece
