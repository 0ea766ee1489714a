"""A fit of the table labels, scored against the table truth."""

import itertools
import random
from statistics import fmean

from harness import make_table

BINS = 10
TIE = 1e-6
GOLD_ITEMS = 100
FEWEST_KNOWN_FOR_GOLD = 300


def outcomes(db, options):
    """Per gold item, (confidence, credit). A t-way tie that holds the truth is 1/t right."""
    classes = db.execute(
        """SELECT item, probability, p.label = t.label
           FROM crowd_posterior('labels', ?) p JOIN truth t USING (item) ORDER BY item""",
        [options],
    )
    for _, group in itertools.groupby(classes, key=lambda row: row[0]):
        item = list(group)
        confidence = max(probability for _, probability, _ in item)
        yield confidence, fmean(right for _, p, right in item if p >= confidence - TIE)


def calibration_error(results):
    """The mean over equal bins, by confidence, of |mean confidence - accuracy|."""
    # By confidence alone: sorting equal confidences by their credit would split them unfairly.
    ranked = sorted(results, key=lambda result: round(result[0], 9))
    edges = [len(ranked) * k // BINS for k in range(BINS + 1)]
    bins = [ranked[start:end] for start, end in itertools.pairwise(edges) if start < end]
    return fmean(abs(fmean(confidence - credit for confidence, credit in part)) for part in bins)


def error_and_ece(db, options):
    """Both in points."""
    results = list(outcomes(db, options))
    if not results:
        raise ValueError("no item of truth.csv has a vote in labels.csv")
    return 100 * (1 - fmean(credit for _, credit in results)), 100 * calibration_error(results)


def drawn_gold(truth, seed, size=GOLD_ITEMS):
    return set(random.Random(seed).sample(sorted(truth), size))


def error_and_ece_given_gold(db, truth, seed, size=GOLD_ITEMS):
    """Of `auto` with some of the answers pinned. Only the others stay in the table truth."""
    shown = drawn_gold(truth, seed, size)
    make_table(db, "shown", "item, label", [(item, truth[item]) for item in shown])
    db.execute("DELETE FROM truth")
    db.executemany(
        "INSERT INTO truth VALUES (?, ?)", [pair for pair in truth.items() if pair[0] not in shown]
    )
    return error_and_ece(db, "gold=shown")
