"""Every method but auto on random crowds, against voting. See tests/support/ordinary_crowds.h.

Arguments name the methods. Errors and distances behind voting are in points.
"""

import subprocess
import sys
from statistics import fmean

from harness import connect, rows
from measuring import built_program, print_table

# In the order of CrowdRange, with the number of crowds.
RANGES = {"ordinary": 300, "large and easy": 20, "two workers": 100, "screening": 100}
FIRST_SEED = 10_000


def errors_by_method(range_number, crowds, methods):
    arguments = map(str, [built_program("method_trials"), range_number, FIRST_SEED, crowds])
    lines = subprocess.check_output([*arguments, *methods], text=True).splitlines()
    return zip(*(line.split("\t")[1:-1] for line in lines), strict=True)


def main():
    every = rows(connect(), "SELECT method FROM crowd_methods WHERE method <> 'auto'")
    methods = list(dict.fromkeys(["majority", *(sys.argv[1:] or (name for (name,) in every))]))
    for number, (title, crowds) in enumerate(RANGES.items()):
        columns = list(errors_by_method(number, crowds, methods))
        lines = []
        for method, column in zip(methods, columns, strict=True):
            pairs = [(float(a), float(b)) for a, b in zip(column, columns[0], strict=True) if a]
            behind = [own - vote for own, vote in pairs]
            counts = [sum(gap > points for gap in behind) for points in (5, 20)]
            error = fmean(own for own, _ in pairs)
            lines.append([f"`{method}`", len(pairs), error, fmean(behind), max(behind), *counts])
        header = ["Crowds", "Mean error", "Mean behind", "Most behind", "Over 5", "Over 20"]
        print_table([f"Method, {title}", *header], lines)


if __name__ == "__main__":
    main()
