"""Do the intervals and promises hold? ./run bench decisions [DRAWS] [PART ...]

The parts are shares, systems, needed, acceptance and cost. A set is cut to its items with a known
answer. Each draw takes gold from those at random and asks the extension, which is not told that the
gold is random. The truth is the whole set's.
"""

import random
import sys
from collections import Counter, defaultdict
from itertools import combinations
from math import sqrt
from statistics import mean

import numpy as np
from checked_items import read_panel
from harness import DATA, connect, make_table, read_rows, records, rows, sets_with_gold
from measuring import cpu_seconds, print_table, table
from ppi_py import ppi_mean_ci

SIZES = (50, 100, 300)
MOST_CHECKED = 0.65  # Of a set's items.


class LabelSet:
    def __init__(self, name, votes, truth, columns="item, worker, label"):
        self.name = name
        self.db = connect()
        votes = [vote for vote in votes if vote[0] in truth]
        make_table(self.db, "labels", columns, votes)
        self.truth = {item: truth[item] for item in sorted({vote[0] for vote in votes})}
        self.items = list(self.truth)
        self.shares = {k: n / len(self.items) for k, n in Counter(self.truth.values()).items()}
        self.draw = random.Random(1)
        self.db.execute("CREATE TABLE gold(item, label)")

    def check(self, items):
        self.db.execute("DELETE FROM gold")
        self.db.executemany("INSERT INTO gold VALUES (?, ?)", [(i, self.truth[i]) for i in items])
        return items

    def check_random(self, size):
        return self.check(self.draw.sample(self.items, size))

    def ask(self, relation, options):
        query = f"SELECT * FROM crowd_{relation}('labels', ?)"
        return records(self.db, query, f"gold=gold, {options}")

    def sample(self, options):
        return [
            item for (item,) in rows(self.db, "SELECT item FROM crowd_sample('labels', ?)", options)
        ]


def public_set(folder):
    return LabelSet(folder.name, read_rows(folder, "labels"), dict(read_rows(folder, "truth")))


def thinned(name, share):
    """A set in which all but a few items of the rarest class are left out."""
    truth = dict(read_rows(DATA / name, "truth"))
    rare, count = Counter(truth.values()).most_common()[-1]
    kept = round(share * (len(truth) - count) / (1 - share))
    for item in random.Random(0).sample([i for i in truth if truth[i] == rare], count - kept):
        del truth[item]
    return LabelSet(f"{name}, {share:.0%}", read_rows(DATA / name, "labels"), truth)


def all_sets():
    yield from map(public_set, sets_with_gold() + sets_with_gold(DATA / "hard"))
    yield thinned("zc_all", 0.01)
    yield thinned("rte", 0.03)


def wilson(hits, size):
    pull = 1.959964**2 / size
    share = hits / size
    reach = sqrt(pull * (share * (1 - share) + pull / 4))
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


class Intervals:
    """The record of one kind of interval. A case is a set, a class and a size of gold."""

    def __init__(self):
        self.cases = defaultdict(list)

    def add(self, case, low, high, truth):
        if low is not None:
            low, high = max(low, 0) if truth >= 0 else low, min(high, 1)
        self.cases[case].append(
            None if low is None else (low - 1e-9 <= truth <= high + 1e-9, high - low)
        )

    def coverage(self, case):
        """A refusal counts as a miss."""
        return 100 * mean(bool(draw and draw[0]) for draw in self.cases[case])

    def width(self, case):
        return 100 * mean(draw[1] for draw in self.cases[case] if draw)

    def refused(self):
        return 100 * mean(draw is None for draws in self.cases.values() for draw in draws)

    def worst(self):
        case = min(self.cases, key=self.coverage)
        return f"{self.coverage(case):.1f} {case}"


def measure_shares(labels, size, draws, found):
    classes = sorted(labels.shares)
    place = {item: at for at, item in enumerate(labels.items)}
    truths = np.array([[labels.truth[item] == k for k in classes] for item in labels.items], float)
    chances = np.zeros_like(truths)
    for item, label, chance in rows(
        labels.db, "SELECT item, label, probability FROM crowd_posterior('labels')"
    ):
        if label in classes:
            chances[place[item], classes.index(label)] = chance
    for _ in range(draws):
        checked = np.zeros(len(place), bool)
        checked[[place[item] for item in labels.check_random(size)]] = True
        ours = {
            population: {
                row["label"]: row for row in labels.ask("share", f"population={population}")
            }
            for population in ("future", "items")
        }
        peer = ppi_mean_ci(
            truths[checked],
            chances[checked],
            chances[~checked],
            alpha=0.05,
            lam_optim_mode="element",
        )
        for at, label in enumerate(classes):
            case, truth = (labels.name, label, size), labels.shares[label]
            for population, result in ours.items():
                row = result.get(label, {"low": None, "high": None})
                found[f"`population={population}`"].add(case, row["low"], row["high"], truth)
            found["Wilson, on the gold alone"].add(
                case, *wilson(truths[checked, at].sum(), size), truth
            )
            found["ppi_py, on `auto`"].add(case, float(peer[0][at]), float(peer[1][at]), truth)


def shares(draws):
    found = defaultdict(Intervals)
    for labels in all_sets():
        for size in SIZES:
            if size <= MOST_CHECKED * len(labels.items):
                measure_shares(labels, size, draws, found)
    lines = []
    for name, record in found.items():
        by_size = [[case for case in record.cases if case[2] == size] for size in SIZES]
        cells = [
            f"{mean(map(record.coverage, cases)):.1f} / {mean(map(record.width, cases)):.1f}"
            for cases in by_size
        ]
        under = sum(record.coverage(case) < 93 for case in record.cases)
        lines.append(
            [name, *cells, f"{under} of {len(record.cases)}", record.worst(), record.refused()]
        )
    print_table(
        [
            "Coverage / width",
            *(f"{size} gold" for size in SIZES),
            "Under 93",
            "Worst",
            "Refused, %",
        ],
        lines,
    )

    ours, alone = found["`population=future`"], found["Wilson, on the gold alone"]
    by_set = defaultdict(list)
    for case in ours.cases:
        if case[2] == 100:
            by_set[case[0]].append(case)
    by_set["all classes"] = [case for cases in by_set.values() for case in cases]
    ratios = {
        name: sum(map(ours.width, cases)) / sum(map(alone.width, cases))
        for name, cases in by_set.items()
    }
    older = [folder.name for folder in sets_with_gold() if folder.name in ratios]
    ratios["mean of the older sets"] = mean(ratios[name] for name in older)
    ratios["mean of all sets"] = mean(ratios[name] for name in by_set if name != "all classes")
    print_table(
        ["Set", "Width over Wilson's, 100 gold"],
        [(name, f"{ratio:.3f}") for name, ratio in ratios.items()],
    )


def summeval():
    """An item is good if most people, or a judge, rate it 4 or 5."""
    votes, people, systems = [], defaultdict(list), {}
    for vote in read_panel("summeval"):
        item, is_good = int(vote["item"]), int(float(vote["label"]) >= 4)
        systems[item] = vote["system"]
        if vote["role"] == "person":
            people[item].append(is_good)
        else:
            votes.append(
                (
                    item,
                    vote["worker"],
                    is_good,
                    vote["system"],
                    f"{vote['article']}/{vote['aspect']}",
                )
            )
    truth = {item: int(mean(answers) > 0.5) for item, answers in people.items()}
    return LabelSet("summeval", votes, truth, "item, worker, label, system, task"), systems


def systems(draws):
    labels, system_of = summeval()
    members = defaultdict(list)
    for item in labels.items:
        members[system_of[item]].append(item)
    true = {name: mean(labels.truth[item] for item in items) for name, items in members.items()}
    found = defaultdict(Intervals)
    for seed in range(draws):
        labels.check([item for items in members.values() for item in labels.draw.sample(items, 50)])
        for row in labels.ask("share", "per=system, population=items"):
            if row["label"] == 1:
                found["Shares"].add(row["part"], row["low"], row["high"], true[row["part"]])
        for name, options in ("Differences, separate", ""), ("Differences, paired", ", pair=task"):
            options = f"per=system{options}"
            if "pair" in options:
                # Seed 0 keeps the fit cached, so the extension does not recognise these samples.
                labels.check(labels.sample(f"{options}, seed={seed + 1}"))
            for row in labels.ask("compare", options):
                a, b = row["part_a"], row["part_b"]
                if row["label"] == 1:
                    found[name].add((a, b), row["low"], row["high"], true[a] - true[b])
    assert len(found["Differences, paired"].cases) == len(list(combinations(members, 2)))
    print_table(
        ["summeval, 50 gold a system", "Coverage", "Worst", "Width", "Refused, %"],
        [
            (
                name,
                mean(map(record.coverage, record.cases)),
                record.worst(),
                mean(map(record.width, record.cases)),
                record.refused(),
            )
            for name, record in found.items()
        ],
    )


def needed(draws):
    """A pilot of 100 asks for gold_needed items, which are then checked."""
    lines = []
    for labels, within in (
        (summeval()[0], 0.02),
        (public_set(DATA / "web"), 0.02),
        (public_set(DATA / "rte"), 0.04),
    ):
        for population in "future", "items":
            options = f"population={population}, within={within}, gold_sample=random"
            asked, reached = [], []
            for _ in range(draws):
                order = labels.draw.sample(labels.items, len(labels.items))
                labels.check(order[:100])
                asked.append(labels.ask("share", options)[0]["gold_needed"])
                labels.check(order[: asked[-1]])
                row = labels.ask("share", options)[0]
                reached.append((row["high"] - row["low"]) / 2)
            lines.append(
                (labels.name, population, 100 * within, round(mean(asked)), 100 * mean(reached))
            )
    print_table(
        ["Set", "Population", "Half-width asked", "gold_needed", "Half-width reached"], lines
    )


def just_above_the_limit():
    """Votes of many confidences, whose consensus is wrong 10.5% of the time at each of them."""
    db = connect()
    db.execute(
        "CREATE TABLE t AS SELECT * FROM crowd_simulate('items=4000, classes=2, workers=30')"
    )
    fit = rows(db, "SELECT item, label FROM crowd_truth('t') ORDER BY confidence DESC")
    truth = {
        item: label ^ (2 * (at + 1) // 19 > 2 * at // 19) for at, (item, label) in enumerate(fit, 9)
    }
    return LabelSet("just above the limit", rows(db, "SELECT item, worker, label FROM t"), truth)


def acceptance(draws):
    older = [folder.name for folder in sets_with_gold()]
    lines = []
    for labels in [*all_sets(), just_above_the_limit()]:
        if len(labels.items) < 600:
            continue
        # Errors count as the judges made them, before the gold corrects any.
        fit = rows(labels.db, "SELECT item, label FROM crowd_truth('labels')")
        wrong = {item for item, label in fit if label != labels.truth[item]}
        taken, broken = [], []
        for _ in range(draws):
            labels.check_random(300)
            query = (
                "SELECT item FROM crowd_accept('labels', 'gold=gold, max_error=0.1') WHERE accepted"
            )
            accepted = {item for (item,) in rows(labels.db, query)}
            taken.append(len(accepted) / len(labels.items))
            broken.append(len(accepted & wrong) > 0.1 * len(accepted))
        lines.append((labels.name, 100 * mean(taken), 100 * mean(broken)))
    own = [line for line in lines if line[0] in older]
    lines.append((f"mean of the {len(own)} older sets", mean(line[1] for line in own), ""))
    print_table(["300 gold, max_error=0.1", "Accepted, %", "Promise broken, % of draws"], lines)


def cost(_draws):
    design = "items=200000, workers=1000, classes=4, votes_per_item=5, seed=1"
    path = table(
        "decisions",
        f"""SELECT item, worker, label, item % 4 AS system, item / 4 AS task, truth
            FROM crowd_simulate('{design}')""",
    )
    db = connect(path)
    db.execute("""CREATE TABLE IF NOT EXISTS gold AS SELECT DISTINCT item, truth AS label
                  FROM labels WHERE item / 4 % 97 = 0""")
    people = ", ".join(map(str, range(1, 301)))
    calls = [
        ("truth", ""),
        ("sample", "gold=gold, per=system, pair=task"),
        ("share", "gold=gold"),
        ("share", "gold=gold, per=system"),
        ("compare", "gold=gold, per=system"),
        ("compare", "gold=gold, per=system, pair=task"),
        ("accept", "gold=gold, max_error=0.1"),
        ("accept", "gold=gold, max_error=0.1, per=system"),
        ("alt_test", f"epsilon=0.1, reference=[{people}]"),
    ]
    best = defaultdict(lambda: float("inf"))
    for _ in range(5):  # In turns, so that a busy moment hits no one call alone.
        for call in calls:
            query = "CREATE TEMP TABLE t AS SELECT * FROM crowd_{}('labels', 'threads=1, {}')"
            best[call] = min(best[call], cpu_seconds(path, query.format(*call), 1))
    print_table(
        ["On 1M votes", "Time over `crowd_truth`'s"],
        [
            (f"`crowd_{name}`, {options[:40]}", best[name, options] / best[calls[0]])
            for name, options in calls[1:]
        ],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shares, systems, needed, acceptance, cost)}
    counts = [int(word) for word in sys.argv[1:] if word.isdigit()]
    for name in [word for word in sys.argv[1:] if not word.isdigit()] or parts:
        parts[name](counts[0] if counts else 1000)
