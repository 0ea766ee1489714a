"""Simulated voters who state a probability with each vote, and the public sets that have one."""

import csv
import math
import random
from dataclasses import dataclass

from harness import make_table, public_folder, read_rows, rows

COLUMNS = "item, worker, label, p"
PUBLIC_SETS = ("chexpert_models", "faithbench", "truthful3")


@dataclass
class Design:
    """A voter sees each class's score with normal noise, and `skill` more for the true class."""

    speech: str = "calibrated"  # Or a key of SPEECH, or mixed.
    classes: int = 2
    workers: int = 5
    votes: int = 5
    items: int = 1000
    skill: float = 1.1
    shared: float = 0  # The share of the noise that all voters have in common.
    uneven: float = 0  # How much items differ in difficulty.
    skew: float = 1  # How many times commoner the first class is than each other one.
    whole: bool = False  # A row for every class.


def softmax(scores):
    top = max(scores)
    weights = [math.exp(score - top) for score in scores]
    return [weight / sum(weights) for weight in weights]


# From a voter's true chances, the item's ease and a random number of the item's.
SPEECH = {
    "calibrated": lambda chances, **_: chances,
    "overconfident": lambda chances, **_: softmax([5 * math.log(p + 1e-99) for p in chances]),
    "rounded": lambda chances, **_: [round(p, 1) for p in chances],
    "useless": lambda draw, **_: draw.uniform(0.5, 1),
    "constant": lambda **_: 0.9,
    "contrary": lambda chances, **_: min(1, 1.5 - max(chances)),
    "by difficulty": lambda ease, **_: 0.5 + 0.5 * ease / (1 + ease),
    "by topic": lambda topic, **_: 0.5 + topic / 2,
}


def simulate(db, design, seed):
    """Makes the tables labels and truth."""
    draw = random.Random(seed)
    classes = range(design.classes)
    prior = [design.skew] + [1] * (design.classes - 1)
    skills = [design.skill * draw.uniform(0.6, 1.4) for _ in range(design.workers)]
    own, common = math.sqrt(1 - design.shared), math.sqrt(design.shared)
    truths = draw.choices(classes, prior, k=design.items)
    votes = []
    for item, truth in enumerate(truths):
        ease, topic = math.exp(draw.gauss(0, design.uneven)), draw.random()
        noise = [common * draw.gauss(0, 1) for _ in classes]
        for worker in draw.sample(range(design.workers), design.votes):
            skill = skills[worker]
            seen = [
                noise[k] + own * draw.gauss(0, 1) + skill * ease * (k == truth) for k in classes
            ]
            chances = softmax([skill * seen[k] + math.log(prior[k]) for k in classes])
            label = chances.index(max(chances))
            mix = ["calibrated", "useless", "overconfident", "constant"]
            speech = mix[worker % 4] if design.speech == "mixed" else design.speech
            said = SPEECH[speech](chances=chances, ease=ease, topic=topic, draw=draw)
            if not isinstance(said, list):
                votes.append((item, worker, label, said))
            else:
                votes += [(item, worker, k, said[k]) for k in classes if design.whole or k == label]
    make_table(db, "labels", COLUMNS, votes)
    make_table(db, "truth", "item INTEGER PRIMARY KEY, label", list(enumerate(truths)))


def load_stated(db, name):
    folder = public_folder(f"hard/{name}")
    with open(folder / "labels.csv", newline="") as file:
        votes = list(csv.reader(file))[1:]
    make_table(db, "labels", "item INTEGER, worker, label INTEGER, p REAL", votes)
    make_table(db, "truth", "item INTEGER PRIMARY KEY, label INTEGER", read_rows(folder, "truth"))


def scores(db, options, source="labels"):
    """The error in % and the log loss. A t-way tie that holds the truth is 1/t right."""
    return rows(
        db,
        """WITH scored AS (
             SELECT item, probability, p.label = t.label AS is_right,
                    probability >= max(probability) OVER (PARTITION BY item) - 1e-6 AS is_best
             FROM crowd_posterior(?, ?) p JOIN truth t USING (item))
           SELECT 100 - 100 * avg(credit), avg(-ln(max(chance, 1e-6)))
           FROM (SELECT avg(is_right) FILTER (WHERE is_best) AS credit,
                        sum(is_right * probability) AS chance FROM scored GROUP BY item)""",
        source,
        options,
    )[0]


def compare(db, design, seeds):
    """The mean scores of auto on the likeliest labels alone, and with the probabilities."""
    db.execute(
        "CREATE TEMP VIEW IF NOT EXISTS likeliest AS "
        "SELECT item, worker, label, max(p) FROM labels GROUP BY item, worker"
    )
    found = []
    for seed in seeds:
        simulate(db, design, seed)
        found.append(scores(db, None, "likeliest") + scores(db, "probability=p"))
    return [sum(column) / len(found) for column in zip(*found, strict=True)]
