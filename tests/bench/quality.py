"""How well the quality relations find bad workers, copies and wrong labels, and what they cost."""

import argparse
import itertools
import random
import statistics
from collections import defaultdict

from harness import connect, load_folder, make_labels, rows, sets_with_gold, value
from measuring import cpu_seconds, print_table, standard_table

BAD_KINDS = ["random", "constant", "inverted"]
# classes, the commonest class's share, voters per item, votes per worker
CROWDS = [
    (2, 1 / 2, 5, 50),
    (3, 1 / 3, 5, 50),
    (5, 1 / 5, 5, 50),
    (30, 1 / 30, 5, 50),
    (3, 1 / 3, 3, 50),
    (2, 1 / 2, 3, 50),
    (2, 1 / 2, 3, 200),
    (2, 0.8, 5, 50),
    (2, 0.8, 5, 200),
]
WORKERS = 3000


def percent(outcomes):
    return f"{100 * statistics.fmean(outcomes):.1f}%"


def answer_rates(kind, classes, draw):
    """P(given | true). A good worker knows the answer 45% to 90% of the time, and else guesses."""
    known = {"ok": draw.uniform(0.45, 0.9), "random": 0, "constant": 1, "inverted": 0.8}[kind]
    habit = draw.randrange(classes)

    def aim(truth):
        return {"constant": habit, "inverted": (truth + 1) % classes}.get(kind, truth)

    return [
        [(1 - known) / classes + known * (given == aim(truth)) for given in range(classes)]
        for truth in range(classes)
    ]


def judge_crowd(db, method, classes, commonest, voters, rounds):
    """A fifth of the workers are bad, in equal parts of each kind."""
    draw = random.Random(1)
    prior = [commonest] + [(1 - commonest) / (classes - 1)] * (classes - 1)
    kinds = [BAD_KINDS[worker % 15] if worker % 15 < 3 else "ok" for worker in range(WORKERS)]
    rates = [answer_rates(kind, classes, draw) for kind in kinds]
    seats = [worker for _ in range(rounds) for worker in draw.sample(range(WORKERS), WORKERS)]
    truths = draw.choices(range(classes), prior, k=len(seats) // voters)
    make_labels(
        db,
        [
            (item, worker, *draw.choices(range(classes), rates[worker][truth]))
            for item, truth in enumerate(truths)
            for worker in seats[item * voters : (item + 1) * voters]
        ],
    )
    flags, covered = defaultdict(list), []
    sql = "SELECT worker, flag, accuracy_low, accuracy_high FROM crowd_workers('labels', ?)"
    for worker, flag, low, high in rows(db, sql, method):
        flags[kinds[worker]].append(flag)
        covered.append(low <= sum(p * rates[worker][k][k] for k, p in enumerate(prior)) <= high)
    found = [percent(flag == kind for flag in flags[kind]) for kind in BAD_KINDS]
    return [*found, percent(flag in BAD_KINDS for flag in flags["ok"]), percent(covered)]


def workers(db, method):
    print_table(
        ["Classes", "Commonest class", "Voters per item", "Votes per worker"]
        + [f"`{kind}` found" for kind in BAD_KINDS]
        + ["Good ones flagged", "Intervals cover"],
        [[c[0], f"{c[1]:.0%}", *c[2:], *judge_crowd(db, method, *c)] for c in CROWDS],
    )


def pairs(db, method):
    flags = []
    shapes = itertools.product([100, 1000, 5000], [6, 30], [2, 5, 30], [3, 6])
    for seed, shape in enumerate(shapes):
        design = "items={}, workers={}, classes={}, votes_per_item={}".format(*shape)
        design += f", spammers=1, seed={seed}"
        make_labels(db, rows(db, "SELECT item, worker, label FROM crowd_simulate(?)", design))
        sql = "SELECT flag <> 'ok' FROM crowd_worker_pairs('labels', ?) WHERE shared >= 10"
        flags += [flagged for (flagged,) in rows(db, sql, method)]
    print_table(["Independent pairs judged", "Flagged"], [[len(flags), sum(flags)]])


def review(db, method):
    lift = """WITH scored AS (
                SELECT r.label <> t.label AS wrong, cume_dist() OVER (ORDER BY rank) AS place
                FROM crowd_review('labels', ?) r JOIN truth t USING (item))
              SELECT avg(wrong) FILTER (WHERE place <= 0.1) / avg(wrong) FROM scored"""
    lifts = {}
    for folder in sets_with_gold():
        load_folder(db, folder)
        lifts[folder.name] = value(db, lift, method)
    if lifts:
        print_table([*lifts, "Mean"], [[*lifts.values(), statistics.fmean(lifts.values())]])
    else:
        print("\nThe review queue was not measured: there is no public data.")


def cost(_db, method):
    call = f"('labels', 'method={method}, threads=1')"
    relations = ["truth", "agreement", "votes", "workers", "review", "worker_pairs"]
    queries = {f"crowd_{name}": f"SELECT count(*) FROM crowd_{name}{call}" for name in relations}
    queries["crowd_report"] = f"SELECT crowd_report{call}"
    times = {name: cpu_seconds(standard_table(), sql, 1) for name, sql in queries.items()}
    print_table(
        ["Query", "Time, with `crowd_truth` as 1"],
        [[f"`{name}`", f"{time / times['crowd_truth']:.1f}"] for name, time in times.items()],
    )


def main():
    parts = {part.__name__: part for part in (workers, pairs, review, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--method", default="auto")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](connect(), arguments.method)


if __name__ == "__main__":
    main()
