"""Random ordinary panels of raters, with the values that a large careful panel would average."""

import random
import statistics
from collections import defaultdict
from math import exp, sqrt

from harness import load_public, make_table, value

# The largest root mean squared error against the gold that the default may have.
PUBLIC_TARGETS = {
    "ratings/emotion": 17.9,
    "ratings/wordsim": 1.11,
    "ratings/nflx": 0.37,
    "ratings/population": 10_500,
    "web": 0.56,
}


def load_ratings(db, votes):
    db.execute("DROP TABLE IF EXISTS ratings")
    make_table(db, "ratings", "item, worker, value", votes)


def public_error(db, name, method):
    load_public(db, name)
    sql = (
        "SELECT avg((value - label) * (value - label)) "
        "FROM crowd_ratings('labels', ?) JOIN truth USING (item)"
    )
    return sqrt(value(db, sql, f"method={method}"))


def random_panel(seed):
    """Returns the rows (item, worker, value) and each item's truth."""
    rng = random.Random(seed)
    least, most, step = rng.choice([(1, 5, 1), (1, 7, 1), (1, 10, 1), (0, 100, 1), (0, 1, 0)])
    width = most - least
    count = rng.choice([2, 3, 3, 5, 5, 8, 20, 60])
    per_item = min(count, rng.choice([2, 3, 3, 5, 5, 10]))
    noise = width * rng.choice([0.02, 0.05, 0.05, 0.1, 0.1, 0.2])
    offsets = width * rng.choice([0, 0, 0.03, 0.08])
    slopes = rng.choice([0, 0, 0.15])
    unevenness = rng.choice([0, 0, 0.3, 0.6])
    spam = rng.choice([0, 0, 0, 0.2]) if per_item > 2 and count > 3 else 0
    slips = rng.choice([0, 0, 0, 0.03])
    middle = least + width / 2

    def on_scale(said):
        said = min(most, max(least, said))
        return round(said) if step else said

    def rater():
        own_noise = noise * exp(rng.gauss(0, unevenness))
        offset, slope = rng.gauss(0, offsets), rng.gauss(1, slopes)
        return lambda t: on_scale(middle + offset + slope * (t - middle) + rng.gauss(0, own_noise))

    def at_random(_=None):
        return on_scale(rng.uniform(least - step / 2, most + step / 2))

    raters = [rater() for _ in range(count)]
    for worker in range(0, int(spam * count) * 5, 5):
        raters[worker] = rng.choice([at_random, lambda _: on_scale(middle)])
    careful = [rater() for _ in range(300)]
    shape = rng.choice([(1, 1), (2, 2), (5, 5), (5, 2), (0.6, 0.6)])
    worths = [least + width * rng.betavariate(*shape) for _ in range(rng.choice([15, 40, 150]))]
    if step and rng.random() < 0.3:
        worths = [round(worth) for worth in worths]
    # Teams that take batches of unlike items must not be taken for harsh or lenient.
    design = rng.choice(["random", "random", "random", "batches", "mostly single"])
    if design == "batches":
        worths.sort()
    teams = count // per_item

    def team(item):
        if design == "batches":
            first = item * teams // len(worths) * per_item
            return range(first, first + per_item)
        return rng.sample(range(count), 1 if design == "mostly single" and item % 4 else per_item)

    votes = [
        (item, worker, at_random() if rng.random() < slips else raters[worker](worth))
        for item, worth in enumerate(worths)
        for worker in team(item)
    ]
    return votes, [statistics.fmean(rate(worth) for rate in careful) for worth in worths]


def plain_means(votes):
    values = defaultdict(list)
    for item, _, said in votes:
        values[item].append(said)
    return [statistics.fmean(values[item]) for item in sorted(values)]


def rmse(found, truth):
    return sqrt(statistics.fmean((a - b) ** 2 for a, b in zip(found, truth, strict=True)))
