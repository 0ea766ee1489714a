"""Prints every method's error, calibration error and time on every set with gold, as Markdown.

A set is a folder with labels.csv (item, worker, label) and truth.csv (item, label).
No method sees truth.csv.
"""

import argparse
import itertools
import sqlite3
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from harness import DATA, connect, load_folder, rows, sets_with_gold
from measuring import print_table
from scoring import BINS, error_and_ece

# In a page, everything after this line is the report.
MARKER = "<!-- ./run accuracy --page writes the rest of this page. -->\n"
ERROR_TITLE = "Error, in % of the gold items"


class Score(NamedTuple):
    error: float
    ece: float
    seconds: float


def score(db, options):
    """None if the method needs what the set lacks, such as gold or exactly two classes."""
    start = time.process_time()
    try:
        rows(db, "SELECT iterations FROM crowd_summary('labels', ?)", options)
    except sqlite3.OperationalError as error:
        if " needs " not in str(error):
            raise
        return None
    seconds = time.process_time() - start
    return Score(*error_and_ece(db, options), seconds)


def cells(by_set, field, digits, summarise):
    """One method's figure on each set, and then their summary."""
    figures = [found and getattr(found, field) for found in by_set.values()]
    figures.append(None if None in figures else summarise(figures))
    return ["-" if figure is None else f"{figure:.{digits}f}" for figure in figures]


def set_names(scores):
    """`scores` maps each method to its score per set."""
    return list(next(iter(scores.values())))


def chosen(parser, kind, wanted, known):
    if wanted is None:
        return known
    names = wanted.split(",")
    for name in names:
        if name not in known:
            parser.error(f"unknown {kind} {name!r}; the {kind}s are {', '.join(known)}")
    return names


def measure(folders, methods, more_options):
    """Each method's score per set."""
    scores = {method: {} for method in methods}
    for folder in folders:
        print(folder.name, file=sys.stderr)
        db = connect()
        try:
            load_folder(db, folder)
        except (sqlite3.Error, UnicodeError):
            sys.exit(
                f"cannot read {folder}; labels.csv must have the columns item,worker,label and "
                "truth.csv item,label, each in UTF-8 with a header"
            )
        for method, by_set in scores.items():
            options = ", ".join(filter(None, [f"method={method}, threads=1", more_options]))
            try:
                by_set[folder.name] = score(db, options)
            except (sqlite3.Error, ValueError) as error:
                sys.exit(f"{method} on {folder.name}: {error}")
        db.close()
    return scores


def legend(options):
    settings = f"with `{options}`" if options else "at its defaults"
    return (
        f"Each method runs {settings}, on one thread, and sees no gold.\n"
        "A dash means that it needs what the set lacks, such as gold or exactly two classes.\n"
    )


def print_report(groups, options):
    print(legend(options), end="")
    print("A t-way tie that holds the truth counts as 1/t right.")
    print(f"The calibration error is the mean of |confidence - accuracy| over {BINS} equal bins.")
    for title, field, digits, heading, summarise in (
        (ERROR_TITLE, "error", 2, "mean", fmean),
        ("Calibration error (ECE), in points", "ece", 1, "mean", fmean),
        ("CPU seconds to read the votes and fit", "seconds", 3, "total", sum),
    ):
        for suffix, scores in groups.items():
            print(f"\n### {title}{suffix}")
            print_table(
                ["method", *set_names(scores), heading],
                [
                    [f"`{method}`", *cells(by_set, field, digits, summarise)]
                    for method, by_set in scores.items()
                ],
            )


def page_report(groups, options):
    """The manual's shorter form: every error, but only the mean calibration error, and no times."""
    text = legend(options)
    for suffix, scores in groups.items():
        header = ["method", *set_names(scores), "mean", "mean ECE"]
        lines = [header, ["-"] * len(header)]
        for method, by_set in scores.items():
            mean_ece = cells(by_set, "ece", 1, fmean)[-1]
            lines.append([f"`{method}`", *cells(by_set, "error", 2, fmean), mean_ece])
        text += f"\n### {ERROR_TITLE}{suffix}\n\n"
        text += "".join(f"|{'|'.join(line)}|\n" for line in lines)
    return text


def main():
    parser = argparse.ArgumentParser(prog="./run accuracy", description=__doc__)
    parser.add_argument("folder", nargs="?", default=DATA, help="a set, or a folder of sets")
    parser.add_argument("--methods", metavar="A,B", help="default: all")
    parser.add_argument("--sets", metavar="A,B", help="default: all")
    parser.add_argument("--options", default="", help="for every fit, such as 'seed=1'")
    parser.add_argument(
        "--page", type=Path, help="write only the errors, into a page such as docs/accuracy.md"
    )
    arguments = parser.parse_args()

    root = Path(arguments.folder).resolve()
    found = [root] if (root / "truth.csv").exists() else sets_with_gold(root)
    if (root / "hard").is_dir():
        found += sets_with_gold(root / "hard")
    folders = {folder.name: folder for folder in found if (folder / "labels.csv").exists()}
    if not folders:
        parser.error(f"neither {root} nor a folder in it holds a labels.csv and a truth.csv")
    page = arguments.page
    if page and not (page.is_file() and MARKER in page.read_text()):
        parser.error(f"{page} must be a page with the line {MARKER.strip()}")
    registered = [name for (name,) in rows(connect(), "SELECT method FROM crowd_methods")]
    methods = chosen(parser, "method", arguments.methods, registered)
    sets = [folders[name] for name in chosen(parser, "set", arguments.sets, list(folders))]
    # Each folder of sets gets its own tables and means.
    groups = {
        "" if parent in (root, root.parent) else f": {parent.name} sets": measure(
            list(members), methods, arguments.options
        )
        for parent, members in itertools.groupby(sets, key=lambda folder: folder.parent)
    }
    if page:
        report = page_report(groups, arguments.options)
        print(report, end="")
        page.write_text(f"{page.read_text().partition(MARKER)[0]}{MARKER}\n{report}")
    else:
        print_report(groups, arguments.options)


if __name__ == "__main__":
    main()
