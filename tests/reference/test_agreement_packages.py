"""Alpha and kappa against the krippendorff and statsmodels packages, on seeded random data."""

import random

import pytest
from harness import make_labels, package, rows, value


def ratings(seed, missing):
    """One row per worker and one column per item, with None for no answer."""
    draw = random.Random(seed)
    classes = sorted(draw.sample(range(20), draw.randint(2, 7)))
    truths = draw.choices(classes, [draw.random() + 0.2 for _ in classes], k=draw.randint(30, 80))

    def answer(truth):
        if draw.random() < missing:
            return None
        return truth if draw.random() < 0.6 else draw.choice(classes)

    return [[answer(truth) for truth in truths] for _ in range(draw.randint(2, 6))]


def load(db, sheet):
    make_labels(db, [(i, w, x) for w, row in enumerate(sheet) for i, x in enumerate(row)])


def agreement(db, options):
    return value(db, "SELECT crowd_agreement(item, worker, label, ?) FROM labels", options)


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
def test_alpha(db, scale):
    krippendorff = package("krippendorff")
    for seed in range(25):
        sheet = ratings(seed, missing=0.3)
        load(db, sheet)
        numbers = [[float("nan") if x is None else x for x in row] for row in sheet]
        expected = krippendorff.alpha(numbers, level_of_measurement=scale)
        assert agreement(db, f"scale={scale}") == pytest.approx(expected, abs=1e-10)


def test_fleiss_kappa(db):
    peer = package("statsmodels.stats.inter_rater")
    for seed in range(25):
        sheet = ratings(seed, missing=0)
        load(db, sheet)
        expected = peer.fleiss_kappa(peer.aggregate_raters(list(zip(*sheet, strict=True)))[0])
        assert agreement(db, "metric=fleiss") == pytest.approx(expected, abs=1e-10)


def test_cohens_kappa(db):
    peer = package("statsmodels.stats.inter_rater")
    for seed in range(25):
        sheet = ratings(seed, missing=0.2)
        load(db, sheet)
        pairs = rows(
            db, "SELECT worker_a, worker_b, kappa FROM crowd_worker_pairs('labels', 'majority')"
        )
        assert len(pairs) == len(sheet) * (len(sheet) - 1) // 2
        for a, b, kappa in pairs:
            shared = [pair for pair in zip(sheet[a], sheet[b], strict=True) if None not in pair]
            counts = peer.aggregate_raters(shared)[1]
            table = [[shared.count((x, y)) for y in counts] for x in counts]
            assert kappa == pytest.approx(peer.cohens_kappa(table).kappa, abs=1e-10)
