"""Simulated and public pairwise comparisons, and the measures that they are scored by."""

import csv
import math
import random
import statistics
from itertools import chain, combinations

from harness import make_table, public_folder, records

COLUMNS = "item, worker, left, right, winner"
PUBLIC_TARGETS = {"readability": 31.6, "llmfao": 21.5, "lightfield": 10.0}
STYLES = ["alike", "clustered", "varied", "careless", "biased", "tastes"]


def load_comparisons(db, name):
    """Makes the tables labels and truth, all text as .import leaves them."""
    for table in "labels", "truth":
        with (public_folder(f"comparisons/{name}") / f"{table}.csv").open(newline="") as file:
            header, *lines = csv.reader(file)
        make_table(db, table, ", ".join(header), lines)


def public_truth(db):
    """The known scores, and the pools within which they hold."""
    known = records(db, "SELECT * FROM truth")
    return (
        {row["contender"]: float(row["score"]) for row in known},
        {row["contender"]: row["pool"] for row in known},
    )


def ranking(db, options="", source="labels"):
    return {
        row["contender"]: row
        for row in records(db, "SELECT * FROM crowd_ranking(?, ?)", source, options)
    }


def scores(db, options="", source="labels"):
    return {name: row["score"] for name, row in ranking(db, options, source).items()}


def pair_error(found, truth, pools=None):
    """The percentage of pairs in the wrong order. Equal or missing scores count half."""
    wrong = count = 0
    for one, other in combinations(truth, 2):
        if truth[one] == truth[other] or (pools and pools[one] != pools[other]):
            continue
        count += 1
        if one not in found or other not in found or abs(found[one] - found[other]) < 1e-7:
            wrong += 0.5
        else:
            wrong += (found[one] > found[other]) != (truth[one] > truth[other])
    return 100 * wrong / count


def draw_verdict(rng, odds, tie_rate=0.0):
    """Ties are likeliest between equals, and leave the left's expected share as it is."""
    share = 1 / (1 + math.exp(-odds))
    tie = tie_rate * 4 * share * (1 - share)
    draw = rng.random()
    return "tie" if draw < tie else "left" if draw < tie / 2 + share else "right"


def draw_judge(rng, style, index):
    """A sharpness and a left bias. The first judge is always sound."""
    if style == "varied":
        return rng.lognormvariate(0, 0.5), rng.gauss(0, 0.3)
    if style == "biased":
        return rng.uniform(0.7, 1.3), rng.gauss(0.7, 0.6)
    if style == "careless" and index > 0 and rng.random() < 0.3:
        return rng.choice([(0, 0), (0, 0), (0, 4), (-0.5, 0)])
    return 1, 0


def draw_tastes(rng, judges, contenders):
    """What each judge adds to each score. A few judges are the whole crowd, so theirs cancel."""
    tastes = [[rng.gauss(0, 0.5) for _ in range(judges)] for _ in range(contenders)]
    return [[taste - (sum(own) / judges if judges < 10 else 0) for taste in own] for own in tastes]


def random_panel(seed, style):
    """Rows of COLUMNS, and the true scores around their mean on the scale of the average judge."""
    rng = random.Random(f"{style} {seed}")
    count = rng.choice([2, 3, 5, 8, 12, 20, 30])
    spread = rng.choice([0.3, 0.7, 1, 1.5])
    truth = [rng.gauss(0, spread) for _ in range(count)]
    judges = [draw_judge(rng, style, at) for at in range(rng.choice([1, 2, 3, 5, 10, 40]))]
    prompts = rng.choice([8, 15, 40] if style == "clustered" else [1, 20, 1000])
    luck = {}
    tastes = draw_tastes(rng, len(judges), count) if style == "tastes" else None
    tie_rate = rng.choice([0, 0, 0.3])
    rows = []
    for _ in range(count * rng.choice([8, 20, 60])):
        left, right = rng.sample(range(count), 2)
        if style == "biased" and left > right and rng.random() < 0.6:
            left, right = right, left
        prompt, judge = rng.randrange(prompts), rng.randrange(len(judges))
        gap = truth[left] - truth[right]
        if style == "clustered":
            gap += luck.setdefault((prompt, left), rng.gauss(0, 0.7))
            gap -= luck.setdefault((prompt, right), rng.gauss(0, 0.7))
        if tastes:
            gap += tastes[left][judge] - tastes[right][judge]
        sharpness, bias = judges[judge]
        winner = draw_verdict(rng, sharpness * gap + bias, tie_rate)
        rows.append((prompt if prompts > 1 else None, judge, left, right, winner))
    scale = sum(abs(judges[row[1]][0]) for row in rows) / len(rows)
    # Noise of variance v in the odds flattens them (Zeger, Liang and Albert 1988).
    noise = 0.7**2 if style == "clustered" else statistics.pvariance(chain(*tastes or [[0]]))
    scale /= math.sqrt(1 + 0.346 * 2 * noise)
    mean = sum(truth) / count
    return rows, {at: scale * (score - mean) for at, score in enumerate(truth)}


def trial(db, seed, style):
    """The default's and the plain model's pair errors, and each one's share of true scores held."""
    rows, truth = random_panel(seed, style)
    make_table(db, "labels", COLUMNS, rows)
    result = {}
    for method in "auto", "bradley_terry":
        found = ranking(db, f"method={method}")
        held = [row["low"] <= truth[name] <= row["high"] for name, row in found.items()]
        result[method] = {
            "error": pair_error({name: row["score"] for name, row in found.items()}, truth),
            "held": sum(held) / len(held),
            "width": sum(row["high"] - row["low"] for row in found.values()) / len(found),
        }
    return result
