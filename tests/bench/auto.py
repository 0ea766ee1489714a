"""The default method: error, calibration, robustness, and how much its tuning matters."""

import argparse
import random
import subprocess
from collections import defaultdict
from statistics import fmean

from harness import connect, error_percent
from measuring import built_program, print_table
from scoring import FEWEST_KNOWN_FOR_GOLD, drawn_gold, error_and_ece, error_and_ece_given_gold
from trial_crowds import CUTS, DESIGNS, HARD, PUBLIC, public, simulated

METHODS = ["auto", "majority", "dawid_skene", "ebcc"]
HEADINGS = [f"`{method}`" for method in METHODS]
DRAWS = 3
GOLD_DRAWS = 20
GOLD = 50
RANDOM_TUNINGS = 50
# In the order of CrowdRange, with the number of crowds. No constant was chosen on these seeds.
RANGES = {"ordinary": 1000, "large and easy": 50, "two workers": 300, "screening": 300}
FIRST_SEED = 400_000


def means(lines):
    return [fmean(cell for cell in column if cell != "") for column in zip(*lines, strict=True)]


def errors_then_ece(db, crowd):
    """Every method's error, and last the first one's ECE."""
    crowd.load(db)
    error, ece = error_and_ece(db, METHODS[0])
    return [error, *(error_percent(db, method) for method in METHODS[1:]), ece]


def public_sets():
    db = connect()
    for names in PUBLIC, HARD:
        lines = {}
        for name in names:
            crowd = public(name)
            crowd.load(db)
            (error, ece), with_gold = error_and_ece(db, "auto"), ["", "", ""]
            loss = error - error_percent(db, "majority")
            if len(crowd.truth) >= FEWEST_KNOWN_FOR_GOLD:
                draws = [
                    error_and_ece_given_gold(db, crowd.truth, s, GOLD) for s in range(GOLD_DRAWS)
                ]
                pinned_error, pinned_ece = means(draws)
                with_gold = [pinned_error, pinned_error - error, pinned_ece]
            lines[name.removeprefix("hard/")] = [error, loss, ece, *with_gold]
        lines["mean"] = means(lines.values())
        print_table(
            ["Set", "Error", "Less voting's", "ECE", "Error, gold", "Less no gold's", "ECE, gold"],
            [[name, *line] for name, line in lines.items()],
        )


def trial_lines(program, *arguments):
    command = [built_program(program), *map(str, arguments)]
    return [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]


def random_crowds():
    lines = []
    for number, (title, count) in enumerate(RANGES.items()):
        found = trial_lines("method_trials", number, FIRST_SEED, count, "auto", "majority", "ebcc")
        errors = [list(map(float, line[1:-1])) for line in found]
        behind = [own - vote for own, vote, _ in errors]
        lines.append([title, count, *means(errors), max(behind), sum(gap > 5 for gap in behind)])
    header = ["Range", "Crowds", "`auto`", "`majority`", "`ebcc`", "Most behind", "Over 5 behind"]
    print_table(header, lines)


def pinning():
    lines = []
    for name, *costs in zip(
        *trial_lines("pin_trials", FIRST_SEED, RANGES["ordinary"]), strict=True
    ):
        points = list(map(float, costs))
        lines.append([name, fmean(points), max(points), sum(cost > 3 for cost in points)])
    print_table(["Pinned", "Mean cost", "Largest cost", "Over 3"], lines)


def cuts():
    db, found = connect(), defaultdict(list)
    for name in PUBLIC:
        draws = random.Random(name)
        crowd = public(name).of_at_most(30000, draws)
        for cut, times in CUTS.items():
            parts = filter(None, (cut(crowd, draws) for _ in range(times)))
            scores = [errors_then_ece(db, part) for part in parts]
            if scores:
                found[cut.__name__.replace("_", " ")].append(means(scores))
    print_table(
        ["Cut", "Sets", *HEADINGS, "`auto`'s ECE", "Its worst loss to voting"],
        [
            [cut, len(sets), *means(sets), max(errors[0] - errors[1] for errors in sets)]
            for cut, sets in found.items()
        ],
    )


def simulations():
    def errors(design, seed):
        simulated(design, seed).load(db)
        few = design.classes <= 100  # Beyond that the others' matrices take minutes.
        return [error_percent(db, method) for method in (METHODS if few else METHODS[:2])]

    db = connect()
    lines = [
        [name, *means(errors(design, seed) for seed in range(DRAWS)), "", ""][: 1 + len(METHODS)]
        for name, design in DESIGNS.items()
    ]
    mean = means(line[1:] for line in lines if "" not in line)
    print_table(["Crowd", *HEADINGS], [*lines, ["mean of the full rows", *mean]])


def run_trials(crowd, pinned, tunings):
    """An (error, ECE) for each list of constants."""
    workers = {worker: at for at, worker in enumerate(crowd.workers())}
    classes = {k: at for at, k in enumerate(sorted({label for _, _, label in crowd.votes}))}
    items = crowd.by_item()
    lines = [[len(items), len(workers), len(classes)]]
    for item, votes in sorted(items.items()):
        truth = classes[crowd.truth[item]] if item in crowd.truth else -1
        lines.append([truth, int(item in pinned), len(votes)])
        lines += [[workers[worker], classes[label]] for _, worker, label in votes]
    text = "\n".join(" ".join(map(str, line)) for line in lines + tunings)
    scores = subprocess.check_output([built_program("auto_trials")], input=text, text=True)
    return [tuple(map(float, line.split())) for line in scores.splitlines()]


def own_constants():
    listed = subprocess.check_output([built_program("auto_trials")], input="", text=True)
    return {name: float(value) for name, value in map(str.split, listed.splitlines())}


def left_out(scores, measure):
    """Each set's score under the trial that is best on all the other sets."""
    by_set = {name: [trial[measure] for trial in trials] for name, trials in scores.items()}
    totals = [sum(column) for column in zip(*by_set.values(), strict=True)]
    return {
        name: min(zip(totals, own, strict=True), key=lambda pair: pair[0] - pair[1])[1]
        for name, own in by_set.items()
    }


def tuning():
    own, draws = own_constants(), random.Random(0)
    tried = {name: [value / 2, value, value * 2] for name, value in own.items()}
    tried["prior_power"] = [1, own["prior_power"], 1.3]  # Its neutral value is 1.
    tried["rule_skill"][2] = 0.9  # A chance.
    crowds = {name: public(name) for name in PUBLIC + HARD}

    def line(title, tunings, with_gold):
        """Each set's error and ECE under the tuning that is best on the other sets."""
        lists = [list(constants.values()) for constants in tunings]
        scores = {}
        for name, crowd in crowds.items():
            if not with_gold:
                scores[name] = run_trials(crowd, (), lists)
            elif len(crowd.truth) >= FEWEST_KNOWN_FOR_GOLD:
                golds = [drawn_gold(crowd.truth, seed, GOLD) for seed in range(5)]
                by_draw = [run_trials(crowd, gold, lists) for gold in golds]
                scores[name] = [means(trial) for trial in zip(*by_draw, strict=True)]
        found = [left_out(scores, measure) for measure in (0, 1)]
        return [title] + [
            fmean(by_set[name] for name in names if name in by_set)
            for names in (PUBLIC, HARD)
            for by_set in found
        ]

    lines = []
    for with_gold, suffix in (False, ""), (True, ", with gold"):
        names = [name for name in own if name.startswith("gold") == with_gold]
        singly = [own | {name: value} for name in names for value in tried[name][::2]]
        mixes = [own | {n: draws.choice(tried[n]) for n in names} for _ in range(RANDOM_TUNINGS)]
        lines.append(line("the values in use" + suffix, [own], with_gold))
        lines.append(line("one changed at a time" + suffix, singly, with_gold))
        lines.append(line(f"{len(mixes)} random mixes{suffix}", mixes, with_gold))
    print_table(["Candidates", "Error, 13 sets", "ECE", "Error, hard sets", "ECE"], lines)


PARTS = {
    "sets": public_sets,
    "random": random_crowds,
    "pinning": pinning,
    "cuts": cuts,
    "simulated": simulations,
    "tuning": tuning,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default all")
    for part in parser.parse_args().parts or PARTS:
        if part not in PARTS:
            parser.error(f"unknown part {part!r}")
        PARTS[part]()
