"""The max-margin methods, as a user meets them."""

import json
from statistics import fmean

import pytest
from harness import error_percent, load_public, make_labels, records, rows, value

SVM_METHODS = ["m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"]


@pytest.fixture
def crowd(db):
    """The last two workers answer at random."""
    db.execute(
        """CREATE TABLE labels AS SELECT item, worker, label
           FROM crowd_simulate('items=600, workers=8, spammers=2, votes_per_item=6')"""
    )
    return db


@pytest.mark.parametrize(
    ("name", "bounds"),
    [("web", [15.3, 12.7, 9.8, 8.25, 10.5]), ("bluebirds", [27.8, 25.0, 13.0, 11.0, 13.0])],
)
def test_errors_on_the_papers_sets(db, name, bounds):
    load_public(db, name)
    for method, most in zip(["weighted_majority", *SVM_METHODS], bounds, strict=True):
        seeds = range(1, 6) if method == "gibbs_crowdsvm" else [0]
        error = fmean(error_percent(db, f"method={method}, seed={seed}") for seed in seeds)
        assert error <= most, method


@pytest.mark.parametrize("method", ["weighted_majority", *SVM_METHODS])
def test_spammers_get_the_lowest_weights(crowd, method):
    by_weight = rows(crowd, "SELECT worker FROM crowd_workers('labels', ?) ORDER BY weight", method)
    assert sorted(by_weight[:2]) == sorted(by_weight)[-2:]


@pytest.mark.parametrize("sampler", ["augmented", "slice"])
def test_a_chain_on_few_votes_does_not_swap_two_classes(db, sampler):
    make_labels(db, "1: a=x b=x c=y; 2: a=y b=y c=x")
    for seed in range(20):
        options = f"method=gibbs_crowdsvm, sampler={sampler}, seed={seed}"
        assert rows(db, "SELECT label FROM crowd_truth('labels', ?)", options) == [("x",), ("y",)]


@pytest.mark.parametrize("method", SVM_METHODS)
def test_the_summary_shows_what_tuning_chose(crowd, method):
    tuned = f"method={method}, tune=likelihood, c=7, margin=7"
    (summary,) = records(crowd, "SELECT * FROM crowd_summary('labels', ?)", tuned)
    options = json.loads(summary["options"])
    assert f"chose c={options['c']} and margin={options['margin']}," in summary["notes"]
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
