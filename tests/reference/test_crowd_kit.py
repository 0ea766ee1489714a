"""Our methods beside the real Crowd-Kit's, on two small simulated crowds."""

import functools
import importlib
import importlib.util

import pytest
from harness import connect, records, rows, unavailable

# Nine votes on each item leave no ties, which the two break differently.
FULL = "items=150, workers=9, classes=2, votes_per_item=9, spammers=2, seed=2"
SPARSE = "items=120, workers=9, classes=3, votes_per_item=5, spammers=2, seed=1"

# What makes each pair the same model, run to the same end.
OUR_OPTIONS = {
    "dawid_skene": "smoothing=0, max_iter=30, tol=0",
    "one_coin": "smoothing=0",
    "gold_majority": "gold=gold",
}
THEIR_PARAMETERS = {"dawid_skene": {"n_iter": 30, "tol": -1}, "mace": {"n_restarts": 2}}

METHODS = [
    "majority",
    "dawid_skene",
    "one_coin",
    "glad",
    "mace",
    "wawa",
    "zero_based_skill",
    "gold_majority",
    "kos",
    "mmsr",
]


class Pair:
    """One method on one crowd, fitted by both."""

    def __init__(self, method, design):
        if importlib.util.find_spec("crowdkit") is None:
            unavailable("no Crowd-Kit; pip install crowd-kit==1.4.1 'scikit-learn<1.6'")
        crowd_kit = importlib.import_module("crowd_kit")
        db = connect()
        db.executescript(
            f"""CREATE TABLE simulated AS SELECT * FROM crowd_simulate('{design}');
                CREATE TABLE labels AS SELECT item, worker, label FROM simulated;
                CREATE TABLE truth AS SELECT DISTINCT item, truth AS label FROM simulated;
                CREATE TABLE gold AS SELECT * FROM truth WHERE item % 3 = 0;"""
        )
        gold = crowd_kit.read_answers(db, "gold") if method == "gold_majority" else None
        parameters = THEIR_PARAMETERS.get(method, {})
        self.theirs = crowd_kit.fit(method, crowd_kit.read_votes(db), gold, **parameters)
        self.truth = crowd_kit.read_answers(db, "truth")

        options = ", ".join(filter(None, [f"method={method}", OUR_OPTIONS.get(method)]))
        self.labels = dict(
            rows(
                db,
                "SELECT item, label FROM crowd_truth('labels', ?) WHERE NOT (tied OR is_gold)",
                options,
            )
        )
        self.posterior = records(db, "SELECT * FROM crowd_posterior('labels', ?)", options)
        self.weights = dict(
            rows(db, "SELECT worker, weight FROM crowd_workers('labels', ?)", options)
        )
        # Crowd-Kit's matrices are half a round ahead of its probabilities.
        self.confusion = records(
            db,
            "SELECT * FROM worker_confusion('labels', ?)",
            options.replace("max_iter=30", "max_iter=31"),
        )
        db.close()
        assert len(self.labels) >= len(self.truth) / 2

    def share_differing(self, answers):
        return sum(answers[item] != label for item, label in self.labels.items()) / len(self.labels)

    def largest_probability_gap(self):
        return max(
            abs(self.theirs.probas_.loc[row["item"], row["label"]] - row["probability"])
            for row in self.posterior
            if row["item"] in self.labels
        )


fitted = functools.cache(Pair)


@pytest.mark.parametrize(
    ("method", "design"),
    [
        (method, design)
        for method in ("majority", "gold_majority", "dawid_skene")
        for design in (FULL, SPARSE)
    ]
    + [("wawa", FULL), ("zero_based_skill", FULL)],
)
def test_the_same_probabilities(method, design):
    assert fitted(method, design).largest_probability_gap() < 1e-6


@pytest.mark.parametrize("method", ["one_coin", "glad"])
def test_close_probabilities_where_the_stopping_rules_differ(method):
    assert fitted(method, FULL).largest_probability_gap() < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_the_same_labels_on_two_classes(method):
    pair = fitted(method, FULL)
    assert pair.share_differing(pair.theirs.labels_) <= 0.02


@pytest.mark.parametrize("method", [method for method in METHODS if method not in ("kos", "mmsr")])
def test_nearly_the_same_labels_on_three_classes_with_ties(method):
    pair = fitted(method, SPARSE)
    assert pair.share_differing(pair.theirs.labels_) <= 0.05


def test_mmsr_is_as_accurate_where_the_two_differ():
    pair = fitted("mmsr", SPARSE)
    assert pair.share_differing(pair.truth) <= pair.theirs.labels_.ne(pair.truth).mean()


@pytest.mark.parametrize(
    ("method", "their_scores", "tolerance"),
    [
        ("wawa", lambda model: model.skills_, 1e-9),
        ("zero_based_skill", lambda model: model.skills_, 1e-9),
        ("gold_majority", lambda model: model.skills_, 1e-9),
        ("one_coin", lambda model: (model.skills_ / (1 - model.skills_)).transform("log"), 0.02),
        ("glad", lambda model: model.alphas_, 0.01),
        ("mace", lambda model: model.spamming_[:, 1], 0.02),
        ("mmsr", lambda model: model.skills_, 0.2),
    ],
)
def test_the_same_worker_scores(method, their_scores, tolerance):
    pair = fitted(method, FULL)
    assert list(pair.weights.values()) == pytest.approx(
        list(their_scores(pair.theirs)), abs=tolerance
    )


def test_the_same_confusion_matrices():
    pair = fitted("dawid_skene", SPARSE)
    for row in pair.confusion:
        theirs = pair.theirs.errors_.loc[(row["worker"], row["given_label"]), row["true_label"]]
        assert row["probability"] == pytest.approx(theirs, abs=1e-6)
