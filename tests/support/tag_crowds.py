"""Simulated taggers, tags made from the public sets, and the F1 that they are scored by."""

import csv
import random

from harness import make_table, public_folder, rows

STYLES = ["alike", "varied", "missing", "inventing", "confusing", "many"]
# One class is one tag. The tags of a CoNLL sentence are the kinds of name in it.
PUBLIC_SETS = ["spans/conll", "dog", "face", "music", "cf", "web"]


def load_tags(db, name):
    """Makes the tables labels and truth."""
    for table, columns in ("labels", "item, worker, label"), ("truth", "item, label"):
        with (public_folder(name) / f"{table}.csv").open(newline="") as file:
            lines = {
                tuple(line[key] for key in columns.split(", ")) for line in csv.DictReader(file)
            }
        make_table(db, table, columns, lines)


def draw_worker(rng, style):
    """The recall, and the stray ticks per item."""
    if style == "alike":
        return 0.8, 0.25
    if style == "missing" and rng.random() < 0.4:
        return rng.uniform(0.1, 0.5), rng.uniform(0, 0.1)
    if style == "inventing" and rng.random() < 0.3:
        return rng.choice([rng.uniform(0.7, 1), 0.3]), rng.uniform(1, 2.5)
    return rng.uniform(0.6, 0.97), rng.uniform(0.02, 0.5)


def draw_crowd(seed, style, items=None):
    """Rows of item, worker and tag, and the true rows of item and tag. None is no tag."""
    rng = random.Random(f"{style} {seed}")
    count = rng.choice([60, 300]) if style == "many" else rng.choice([4, 6, 10, 20])
    shares = [(at + 1) ** -rng.uniform(0.5, 1) for at in range(count)]
    per_item = rng.choice([3, 3, 4, 5, 5, 7])
    workers = [draw_worker(rng, style) for _ in range(per_item + rng.choice([0, 3, 10, 40]))]
    eases = [rng.uniform(0.7, 1.1) if style != "alike" else 1 for _ in range(count)]
    most = rng.choice([2, 3, 4])
    ticks, truth = [], []
    for item in range(items or rng.choice([40, 100, 300])):
        true = set(rng.choices(range(count), shares, k=rng.randint(0, most)))
        truth += [(item, tag) for tag in true or [None]]
        # Where tags are confused, an item has a hardness and a wrong tag that tempts everyone.
        hardness = rng.uniform(0, 2) if style in ("confusing", "many") else 1
        lure = rng.choices(range(count), shares) if style in ("confusing", "many") else []
        for worker in rng.sample(range(len(workers)), per_item):
            recall, strays = workers[worker]
            given = {tag for tag in true if rng.random() > (1 - recall * eases[tag]) * hardness}
            for _ in range(3):
                if rng.random() < strays * hardness / 3:
                    given.add(rng.choice([*lure, rng.randrange(count)]))
            ticks += [(item, worker, tag) for tag in given or [None]]
    return ticks, truth


def method_scores(db, methods=("auto", "majority")):
    """Each method's F1 over all tags of the tables labels and truth, in per cent."""
    options = f"kind=tags, gold=truth, methods=[{', '.join(methods)}]"
    found = rows(db, "SELECT method, notes FROM crowd_evaluate('labels', ?)", options)
    return {method: 100 * float(notes.split("f1 ")[1].split(";")[0]) for method, notes in found}


def trial(db, seed, style, methods=("auto", "majority")):
    ticks, truth = draw_crowd(seed, style)
    make_table(db, "labels", "item, worker, label", ticks)
    make_table(db, "truth", "item, label", truth)
    return method_scores(db, methods)
