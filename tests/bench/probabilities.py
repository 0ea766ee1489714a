"""What do stated probabilities gain? ./run bench probabilities [SEEDS]

Errors in % and log losses, without and with probability=, on the public sets that have a confidence
column and on simulated voters.
"""

import sys
from dataclasses import replace

from harness import connect
from measuring import print_table
from stated_crowds import PUBLIC_SETS, SPEECH, Design, compare, load_stated, scores

PANELS = {
    "5 judges": Design(),
    "2 judges": Design(workers=2, votes=2),
    "3 judges, 100 items": Design(workers=3, votes=3, items=100),
    "3 easy judges": Design(workers=3, votes=3, skill=2.3),
    "7 related judges": Design(workers=7, votes=7, shared=0.5, skill=1.5),
    "5 judges, uneven items": Design(uneven=0.8),
    "4 judges, classes 6 to 1": Design(workers=4, votes=4, skew=6),
    "300 workers": Design(workers=300, votes=3),
    "4 judges, 5 classes": Design(classes=5, workers=4, votes=4, skill=1.5),
    "The same, a row per class": Design(classes=5, workers=4, votes=4, skill=1.5, whole=True),
    "4 judges, 40 classes": Design(classes=40, workers=4, votes=4, skill=2.5, items=500),
}


def change(before, after):
    return f"{before:.2f} to {after:.2f}"


def main(seeds=3):
    db = connect()
    lines = []
    for name in PUBLIC_SETS:
        load_stated(db, name)
        line = [name]
        for method in "auto", "majority":
            without, stated = (scores(db, f"method={method}{p}") for p in ("", ", probability=p"))
            line += [change(*pair) for pair in zip(without, stated, strict=True)]
        lines.append(line)
    print_table(["Set", "`auto`: error", "Log loss", "`majority`: error", "Log loss"], lines)

    speeches = [*SPEECH, "mixed"]
    lines = []
    for name, panel in PANELS.items():
        found = [compare(db, replace(panel, speech=speech), range(seeds)) for speech in speeches]
        lines.append([name, f"{found[0][0]:.1f}", *(f"{f[2] - f[0]:+.1f}" for f in found)])
    print_table(["Panel", "Error of the labels alone", *speeches], lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
