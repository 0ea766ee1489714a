"""Agreement against krippendorff, statsmodels, irrCAC and pingouin, on seeded random data."""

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


def with_interval(db, options):
    return rows(db, "SELECT value, low, high FROM crowd_agreement('labels', ?)", options)[0]


def by_irrcac(sheet, metric, scale, categories=None):
    weights = {"nominal": "identity", "ordinal": "ordinal", "interval": "quadratic"}[scale]
    table = package("pandas").DataFrame(sheet, dtype=float).T
    categories = categories or sorted({x for row in sheet for x in row} - {None})
    peer = package("irrCAC.raw").CAC(table, weights, categories, digits=12)
    found = getattr(peer, metric)()["est"]
    return found["coefficient_value"], *found["confidence_interval"]


@pytest.mark.parametrize("metric", ["fleiss", "gwet"])
@pytest.mark.parametrize("scale", ["ordinal", "interval"])
def test_weighted_coefficients(db, metric, scale):
    compared_intervals = 0
    for seed in range(12):
        sheet = ratings(seed, missing=0.15)
        load(db, sheet)
        found = with_interval(db, f"metric={metric}, scale={scale}")
        expected = by_irrcac(sheet, metric, scale)
        assert found[0] == pytest.approx(expected[0], abs=1e-10)
        # irrCAC widens its interval for items with a single vote.
        if all(len(sheet) - item.count(None) != 1 for item in zip(*sheet, strict=True)):
            assert found == pytest.approx(expected, abs=1e-9)
            compared_intervals += 1
    assert compared_intervals >= 3


@pytest.mark.parametrize("scale", ["ordinal", "interval"])
def test_ac2_counts_the_classes_that_nobody_chose(db, scale):
    sheet = ratings(1, missing=0)
    load(db, sheet)
    classes = list(range(-2, 23))
    found = with_interval(db, f"metric=gwet, scale={scale}, classes={classes}")
    assert found == pytest.approx(by_irrcac(sheet, "gwet", scale, classes), abs=1e-9)


def by_pingouin(sheet, monkeypatch):
    pingouin = package("pingouin")
    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    votes = [(i, w, x) for w, row in enumerate(sheet) for i, x in enumerate(row)]
    table = package("pandas").DataFrame(votes, columns=["item", "worker", "value"])
    found = pingouin.intraclass_corr(table, "item", "worker", "value")
    names = ["icc1", "icc2", "icc3", "icc1k", "icc2k", "icc3k"]
    return {name: (found.ICC[at], *found.CI95[at]) for at, name in enumerate(names)}


def test_intraclass_correlations(db, monkeypatch):
    for seed in range(4):
        sheet = [[x + 2 * w for x in row] for w, row in enumerate(ratings(seed, missing=0))]
        load(db, sheet)
        for metric, expected in by_pingouin(sheet, monkeypatch).items():
            assert with_interval(db, f"metric={metric}") == pytest.approx(expected, abs=1e-8)


def test_intraclass_correlations_with_missing_cells(db):
    """Against the variances that follow from statsmodels' sums of squares of type II."""
    api = package("statsmodels.api")
    for seed in range(3):
        sheet = ratings(seed, missing=0.3) + ratings(seed, missing=0.5)
        votes = [
            (i, w, x + w) for w, r in enumerate(sheet) for i, x in enumerate(r) if x is not None
        ]
        make_labels(db, votes)
        table = package("pandas").DataFrame(votes, columns=["item", "worker", "x"])
        table = table[table.groupby("item").x.transform("size") > 1]
        anova = api.stats.anova_lm(api.formula.ols("x ~ C(item) + C(worker)", table).fit(), typ=2)
        of_items, of_workers, residual = anova.sum_sq
        noise = residual / anova.df.iloc[2]
        items = (of_items - noise * anova.df.iloc[0]) / (len(table) - table.worker.nunique())
        workers = (of_workers - noise * anova.df.iloc[1]) / (len(table) - table.item.nunique())
        k = 1 / (1 / table.groupby("item").size()).mean()
        assert agreement(db, "metric=icc3") == pytest.approx(items / (items + noise))
        assert agreement(db, "metric=icc2") == pytest.approx(items / (items + workers + noise))
        assert agreement(db, "metric=icc2k") == pytest.approx(
            items / (items + (workers + noise) / k)
        )
