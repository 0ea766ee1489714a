"""How many votes crowd_next saves: replays the public sets, buying recorded votes round by round.

    ./run bench replay [--seeds N] [--first-seed N] [SET ...]

Each item starts with one random vote. A round refits, and buys one more vote for each of a batch of
items. Fixed overlap takes the items with the fewest votes and a random worker; crowd_next chooses
both. Gold only scores.
"""

import argparse
import random
import sys
from collections import Counter
from statistics import fmean

from harness import DATA, connect, error_percent, make_table, read_rows, rows, sets_with_gold

MOST_ITEMS = 2000
MOST_VOTES = 12_000
STOP_PERCENT = 80
COMPARED_PERCENT = 40
OPTIONS = "threads=1"


def sample(folder, rng):
    """Each gold item's recorded answers, by worker, and the gold. New ids break ties at random."""
    truth = dict(read_rows(folder, "truth"))
    classes = set(truth.values())
    answers = {}
    for item, worker, label in read_rows(folder, "labels"):
        if item in truth and label in classes:
            answers.setdefault(item, {})[worker] = label
    size = min(len(answers), MOST_ITEMS, round(MOST_VOTES / fmean(map(len, answers.values()))))
    items = rng.sample(sorted(answers), size)
    return [answers[item] for item in items], [truth[item] for item in items]


def fixed_overlap(db, left, bought, batch, rng):
    items = [item for item, workers in enumerate(left) if workers]
    items.sort(key=lambda item: (bought[item], rng.random()))
    return [(item, rng.choice(sorted(left[item]))) for item in items[:batch]]


def crowd_next(db, left, bought, batch, rng):
    options = f"{OPTIONS}, available=recorded, settle=1, budget={batch}"
    return rows(db, "SELECT item, worker FROM crowd_next('labels', ?)", options)


POLICIES = {"fixed overlap": fixed_overlap, "crowd_next": crowd_next}


def busiest_share(workers, crowd):
    """The percentage of these votes that the busiest tenth of a crowd of this size cast."""
    busiest = Counter(workers).most_common(max(1, round(crowd / 10)))
    return 100 * sum(votes for _, votes in busiest) / len(workers)


def replay(db, answers, policy, seed):
    """Points of (percent of the votes, accuracy), and the voters in the order of their votes."""
    rng = random.Random(seed)
    total = sum(map(len, answers))
    mean = total / len(answers)
    batch = len(answers) // (4 if mean < 3 else 2 if mean < 10 else 1)
    left = [set(workers) for workers in answers]
    bought, voters, points = Counter(), [], []
    make_table(db, "labels", "item, worker, label", [])
    wanted = [(item, rng.choice(sorted(workers))) for item, workers in enumerate(left)]
    while True:
        for item, worker in wanted:
            left[item].remove(worker)
            bought[item] += 1
            voters.append(worker)
        db.executemany(
            "INSERT INTO labels VALUES (?, ?, ?)", [(i, w, answers[i][w]) for i, w in wanted]
        )
        points.append((100 * len(voters) / total, 100 - error_percent(db, OPTIONS)))
        if points[-1][0] >= STOP_PERCENT:
            return points, voters
        wanted = policy(db, left, bought, batch, rng)


def curve_through(points):
    """The accuracy at each whole percent, and 0 before the first point."""
    curve = [0.0] * 101
    for (start, low), (end, high) in zip(points, points[1:], strict=False):
        for percent in range(101):
            if start <= percent <= end and start < end:
                curve[percent] = low + (high - low) * (percent - start) / (end - start)
    return curve


def first_reaching(curve, target):
    """The first percent from which the target holds for five running."""
    holds = (at for at in range(101) if min(curve[at : at + 5]) >= target - 1e-9)
    return next(holds, 100)


def measure(folder, seeds):
    """By policy: votes to match voting and to near auto, the accuracy, and the busiest share."""
    db = connect()
    voting, full = [], []
    curves, shares = {name: [] for name in POLICIES}, {name: [] for name in POLICIES}
    for seed in seeds:
        answers, truth = sample(folder, random.Random(f"{folder.name} {seed}"))
        votes = [(item, *vote) for item, cast in enumerate(answers) for vote in cast.items()]
        make_table(db, "truth", "item INTEGER PRIMARY KEY, label", enumerate(truth))
        make_table(db, "recorded", "item, worker", [vote[:2] for vote in votes])
        make_table(db, "labels", "item, worker, label", votes)
        voting.append(100 - error_percent(db, "majority"))
        full.append(100 - error_percent(db, OPTIONS))
        crowd = len({worker for _, worker, _ in votes})
        for name, policy in POLICIES.items():
            points, voters = replay(db, answers, policy, seed)
            curves[name].append(curve_through([*points, (100, full[-1])]))
            shares[name].append(
                busiest_share(voters[: len(votes) * COMPARED_PERCENT // 100], crowd)
            )
    figures = {}
    for name in POLICIES:
        curve = [fmean(column) for column in zip(*curves[name], strict=True)]
        figures[name] = (
            first_reaching(curve, fmean(voting)),
            first_reaching(curve, fmean(full) - 0.5),
            # A set with few votes per item starts above that percentage.
            next(accuracy for accuracy in curve[COMPARED_PERCENT:] if accuracy > 0),
            fmean(shares[name]),
        )
    return fmean(voting), fmean(full), figures


def print_row(name, voting, full, figures):
    pairs = zip(*figures.values(), strict=True)
    cells = "|".join(f"{fixed:.1f}, {chosen:.1f}" for fixed, chosen in pairs)
    print(f"|{name}|{voting:.1f}|{full:.1f}|{cells}|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=101)
    arguments = parser.parse_args()
    folders = [DATA / name for name in arguments.sets] or sets_with_gold()
    if not folders:
        sys.exit(f"no public data in {DATA}")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)

    print("Pairs are fixed overlap, then crowd_next. All figures are percentages.\n")
    print("|Set|Voting|`auto`|Votes to match voting|To within 0.5 of `auto`|", end="")
    print(f"Accuracy at {COMPARED_PERCENT}% of the votes|Votes of the busiest tenth|")
    print("|-|-|-|-|-|-|-|")
    results = []
    for folder in folders:
        results.append(measure(folder, seeds))
        print_row(folder.name, *results[-1])
    voting, full, figures = zip(*results, strict=True)
    means = {
        name: [fmean(column) for column in zip(*(row[name] for row in figures), strict=True)]
        for name in POLICIES
    }
    print_row("mean", fmean(voting), fmean(full), means)

    to_match, _, accuracy, busiest = means["crowd_next"]
    targets = {
        "matches voting with at most 38% of the votes": to_match <= 38,
        "is 2 points above fixed overlap": accuracy >= means["fixed overlap"][2] + 2,
        "gives the busiest tenth at most half of the votes": busiest <= 50,
    }
    print()
    for target, is_met in targets.items():
        print(f"{'met' if is_met else 'MISSED'}: crowd_next {target}")
    return 0 if arguments.sets or all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
