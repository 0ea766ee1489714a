"""The moment and minimax methods: their errors on the public sets, and what the summary says."""

import json
import re
import sqlite3
from statistics import fmean

import pytest
from harness import error_percent, load_public, make_labels, records, rows

# The sets that people labelled.
TWELVE = "web bluebirds dog rte trec cf music zc_all product face sp_amt fact".split()


def summary(db, options):
    (only,) = records(db, "SELECT * FROM crowd_summary('labels', ?)", options)
    return only


def simulate(db, design):
    db.execute(f"CREATE TABLE labels AS SELECT item, worker, label FROM crowd_simulate('{design}')")


@pytest.mark.parametrize(
    ("name", "method", "optimum", "most_error"),
    [
        ("web", "minimax_entropy", 21189.78, 11.3),
        ("web", "ordinal_minimax_entropy", 19725.12, 10.5),
        ("bluebirds", "minimax_entropy", 1817.92, 8.4),
        ("dog", "minimax_entropy", 7525.53, 16.3),
        ("rte", "minimax_entropy", 3887.20, 7.7),
    ],
)
def test_the_published_forms_reach_their_optima_and_errors(db, name, method, optimum, most_error):
    load_public(db, name)
    options = f"method={method}, form=published"
    fit = summary(db, options)
    assert fit["converged"] and fit["objective"] == pytest.approx(optimum, abs=0.1)
    assert error_percent(db, options) <= most_error
    assert fit["notes"] is None


def test_the_published_form_warns_when_workers_have_too_few_votes_and_its_advice_helps(db):
    load_public(db, "web")
    db.execute("UPDATE labels SET worker = 100 * worker + item % 100")
    method = "method=ordinal_minimax_entropy"
    voting = error_percent(db, "majority")
    assert error_percent(db, method) > voting
    assert "try form=centered" in summary(db, method)["notes"]
    assert error_percent(db, f"{method}, form=centered") < voting


@pytest.mark.release_build
def test_the_mean_errors_at_the_defaults(db):
    minimax, mlmm = {}, {}
    for name in TWELVE:
        load_public(db, name)
        minimax[name] = error_percent(db, "method=minimax_entropy, threads=1")
        mlmm[name] = error_percent(db, "method=mlmm, threads=1")
    assert fmean(minimax.values()) <= 16.0
    assert minimax["music"] < 22  # Its ten classes flatten the published form.
    assert fmean(mlmm.values()) <= 16.9


@pytest.mark.release_build
@pytest.mark.parametrize(("name", "most_error"), [("rte", 7.4), ("dog", 16.3), ("trec", 30.0)])
def test_spectral_em_is_accurate_with_each_of_ten_seeds(db, name, most_error):
    load_public(db, name)
    for seed in range(10):
        options = f"method=spectral_em, threads=1, seed={seed}"
        assert summary(db, options)["notes"] is None
        assert error_percent(db, options) < most_error


@pytest.mark.parametrize(
    "options", ["method=spectral", "method=spectral_em", "method=dawid_skene, init=spectral"]
)
def test_the_notes_tell_of_a_fallback(db, options):
    make_labels(db, "1: a=x b=x; 2: a=y b=y; 3: a=x b=x")
    assert "needs at least three workers" in summary(db, options)["notes"]
    labels = rows(db, "SELECT label FROM crowd_truth('labels', ?)", options)
    assert labels == [("x",), ("y",), ("x",)]


def test_mlmm_shows_its_lambda_and_its_discrepancy(db):
    simulate(db, "items=150, clones=3")
    chosen = summary(db, "mlmm")
    chosen_lambda = json.loads(chosen["options"])["lambda"]
    assert chosen_lambda in (0, 0.1, 0.3, 1, 3, 10)
    assert summary(db, f"method=mlmm, lambda={chosen_lambda}") == chosen
    notes = summary(db, "method=mlmm, lambda=3")["notes"]
    fitted, at_em = map(float, re.findall(r"\d+\.\d+", notes))
    assert fitted < at_em


def test_ordinal_minimax_follows_the_listed_order_of_text_grades(db):
    simulate(db, "items=200, classes=3")
    confidences = "SELECT confidence FROM crowd_truth('labels', ?)"
    method = "method=ordinal_minimax_entropy"
    by_number = rows(db, confidences, method)
    db.execute('UPDATE labels SET label = \'["low", "mid", "high"]\' ->> (label % 3)')
    with pytest.raises(sqlite3.OperationalError, match="needs ordered classes"):
        rows(db, confidences, method)
    assert rows(db, confidences, f"{method}, classes=[low, mid, high]") == by_number
    assert rows(db, confidences, f"{method}, classes=[mid, low, high]") != by_number


def test_minimax_refuses_a_fit_over_max_memory_and_names_lighter_methods(db):
    simulate(db, "items=2000, classes=40")
    with pytest.raises(sqlite3.OperationalError, match="over max_memory=50MB.*dawid_skene"):
        summary(db, "method=minimax_entropy, max_memory=50MB")
