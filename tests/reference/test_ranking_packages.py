"""The plain rankings against evalica and choix."""

import math
from statistics import fmean

import pytest
from comparison_panels import COLUMNS, load_comparisons, random_panel, scores
from comparison_peers import choix_scores, evalica_scores
from harness import make_table, rows


def centred(found):
    mean = fmean(found.values())
    return {name: score - mean for name, score in found.items()}


@pytest.fixture(params=["llmfao", 1, 2, 3])
def panel(db, request):
    """The likelihood has a maximum, since each contender wins and loses against the next."""
    if request.param == "llmfao":
        load_comparisons(db, "llmfao")
        return db
    verdicts, truth = random_panel(request.param, "varied")
    verdicts += [(0, 0, at - 1, at, side) for at in truth if at for side in ("left", "right")]
    make_table(db, "labels", COLUMNS, verdicts)
    return db


def test_bradley_terry_is_evalicas(panel):
    theirs = evalica_scores("bradley_terry", panel, "labels", tolerance=1e-12, limit=100_000)
    expected = centred({name: math.log(score) for name, score in theirs.items()})
    assert scores(panel, "bradley_terry") == pytest.approx(expected, abs=1e-5)


def test_bradley_terry_is_choixs(panel):
    panel.execute("DELETE FROM labels WHERE winner = 'tie'")
    expected = centred(choix_scores("ilsr_pairwise", panel, "labels", max_iter=1000))
    assert scores(panel, "bradley_terry") == pytest.approx(expected, abs=1e-5)


def test_the_win_rate_is_evalicas_count_per_comparison(panel):
    wins = evalica_scores("counting", panel, "labels")
    sides = "SELECT left AS name FROM labels UNION ALL SELECT right FROM labels"
    met = rows(panel, f"SELECT name, count(*) FROM ({sides}) GROUP BY 1")
    assert scores(panel, "win_rate") == pytest.approx({name: wins[name] / n for name, n in met})
