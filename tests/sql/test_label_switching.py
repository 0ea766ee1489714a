"""With two classes and no gold, some models fit the swapped labels as well as the right ones."""

import random

import pytest
from harness import make_labels, value


@pytest.mark.parametrize("agreed", [10, 25, 45, 49])
def test_kos_follows_two_workers_where_they_agree(db, agreed):
    """They disagree on most items, which turns the messages' sign."""
    votes = [(item, w, (item + w * (item >= agreed)) % 2) for item in range(100) for w in (0, 1)]
    make_labels(db, votes)
    fit = "crowd_truth('labels', 'kos')"
    assert value(db, f"SELECT min(agreeing) FROM {fit} WHERE item < ?", agreed) == 2


@pytest.mark.parametrize("method", ["minimax_entropy", "ordinal_minimax_entropy"])
def test_minimax_sides_with_most_votes_behind_a_screener(db, method):
    for seed in range(8):
        draw, votes = random.Random(seed), []
        for item in range(600):
            truth = draw.random() < 0.2
            given = [int(truth ^ (draw.random() > right)) for right in (0.75, 0.65, 0.65, 0.6)]
            votes += [(item, *vote) for vote in enumerate(given if given[0] else given[:1])]
        make_labels(db, votes)
        fit = f"crowd_posterior('labels', '{method}')"
        assert value(db, f"SELECT sum(probability * votes) / sum(votes) FROM {fit}") >= 0.5, seed
        db.execute(f"CREATE VIRTUAL TABLE m USING crowd_model(source=labels, method={method})")
        lent = "m JOIN crowd_truth('labels', 'model=m') lent USING (item)"
        assert value(db, f"SELECT avg(m.label = lent.label) FROM {lent}") >= 0.98, seed
        db.execute("DROP TABLE m")
