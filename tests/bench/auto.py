"""The default method: error, calibration, robustness, and how much its tuning matters."""

import argparse
import random
import subprocess
from collections import defaultdict
from statistics import fmean

from harness import connect, error_percent
from measuring import built_program, print_table
from scoring import FEWEST_KNOWN_FOR_GOLD, drawn_gold, error_and_ece, error_and_ece_given_gold
from trial_crowds import CUTS, DESIGNS, PUBLIC, public, simulated

METHODS = ["auto", "majority", "dawid_skene", "ebcc"]
HEADINGS = [f"`{method}`" for method in METHODS]
DRAWS = 3
RANDOM_TUNINGS = 50


def means(lines):
    return [fmean(cell for cell in column if cell != "") for column in zip(*lines, strict=True)]


def errors_then_ece(db, crowd):
    """Every method's error, and last the first one's ECE."""
    crowd.load(db)
    error, ece = error_and_ece(db, METHODS[0])
    return [error, *(error_percent(db, method) for method in METHODS[1:]), ece]


def public_sets():
    db, lines = connect(), {}
    for name in PUBLIC:
        crowd = public(name)
        crowd.load(db)
        (error, ece), with_gold = error_and_ece(db, "auto"), ["", ""]
        loss = error - error_percent(db, "majority")
        if len(crowd.truth) >= FEWEST_KNOWN_FOR_GOLD:
            with_gold = means(error_and_ece_given_gold(db, crowd.truth, s) for s in range(DRAWS))
        lines[name] = [error, loss, ece, *with_gold]
    lines["mean"] = means(lines.values())
    print_table(
        ["Set", "Error, %", "Less voting's", "ECE", "Error, 100 gold", "ECE, 100 gold"],
        [[name, *line] for name, line in lines.items()],
    )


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
    """The mean score of the sets, each under the trial that is best on all the others."""
    by_set = [[trial[measure] for trial in trials] for trials in scores]
    totals = [sum(column) for column in zip(*by_set, strict=True)]
    return fmean(min(zip(totals, own, strict=True), key=lambda t: t[0] - t[1])[1] for own in by_set)


def tuning():
    own, draws = own_constants(), random.Random(0)
    tried = {name: [value / 2, value, value * 2] for name, value in own.items()}
    tried |= {"prior_power": [1, own["prior_power"], 1.3]}  # Its neutral value is 1.
    crowds = [public(name) for name in PUBLIC]
    large = [crowd for crowd in crowds if len(crowd.truth) >= FEWEST_KNOWN_FOR_GOLD]

    def line(title, values, tunings, with_gold):
        lists = [list(constants.values()) for constants in tunings]
        scores = [
            run_trials(crowd, drawn_gold(crowd.truth, 0) if with_gold else (), lists)
            for crowd in (large if with_gold else crowds)
        ]
        errors = means([error for error, _ in trials] for trials in scores)
        spread = f"{min(errors):.2f} to {max(errors):.2f}"
        return [title, values, spread, left_out(scores, 0), left_out(scores, 1)]

    lines = [
        line(
            f"`{name}`",
            ", ".join(f"**{v:g}**" if v == own[name] else f"{v:g}" for v in values),
            [own | {name: value} for value in values],
            name.startswith("gold"),
        )
        for name, values in tried.items()
    ]
    mixes = [{name: draws.choice(tried[name]) for name in own} for _ in range(RANDOM_TUNINGS)]
    lines.append(line("all at once", f"{len(mixes)} random mixes", mixes, False))
    print_table(["Constant", "Values", "Mean error, %", "Error, left out", "ECE, left out"], lines)


PARTS = {
    "sets": public_sets,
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
