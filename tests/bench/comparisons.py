"""Pairwise comparisons: ./run bench comparisons [accuracy] [panels] [speed]"""

import os
import statistics
import sys
import time

from comparison_panels import PUBLIC_TARGETS, STYLES, load_comparisons, trial
from harness import connect, rows, value
from measuring import cpu_seconds, peak_megabytes, print_table, table

METHODS = ["auto", "bradley_terry", "win_rate"]
PANELS = int(os.environ.get("PANELS", "300"))
BARE_SCAN = "SELECT sum(item + worker + left + right + length(winner)) FROM labels"


def errors(db, source):
    sql = "SELECT method, 100 - 100 * accuracy FROM crowd_evaluate(?, 'kind=comparisons, gold=truth')"
    return dict(rows(db, sql, source))


def accuracy():
    """Pairs in the wrong order, in per cent: on all rows, and on average on each tenth of them."""
    lines = []
    for name in PUBLIC_TARGETS:
        db = connect()
        load_comparisons(db, name)
        whole = errors(db, "labels")
        thin = [errors(db, f"SELECT * FROM labels WHERE rowid % 10 = {at}") for at in range(10)]
        cells = [
            f"{whole[method]:.1f} / {statistics.mean(part[method] for part in thin):.1f}"
            for method in METHODS
        ]
        lines.append([name, *cells])
    print_table(["Set", *METHODS], lines)


def panels():
    """Random simulated panels: pair errors, and how often 95% intervals hold the true score."""
    db = connect()
    lines = []
    for style in STYLES:
        trials = [trial(db, seed, style) for seed in range(1000, 1000 + PANELS)]
        line = [style]
        for figure, scale in ("error", 1), ("held", 100), ("width", 1):
            for method in METHODS[:2]:
                line.append(scale * statistics.mean(one[method][figure] for one in trials))
        lines.append(line)
    header = [f"{what}, {who}" for what in ("Error", "Held", "Width") for who in ("auto", "plain")]
    print_table(["Judges", *header], lines)


def comparisons_table(count):
    """200 contenders, 1,000 judges who differ in sharpness and bias, and 50 verdicts a prompt."""
    select = f"""
        WITH RECURSIVE n(at) AS (SELECT 0 UNION ALL SELECT at + 1 FROM n LIMIT {count}),
        drawn AS MATERIALIZED (
          SELECT at / 50 AS item, abs(random() % 1000) AS worker, abs(random() % 200) AS left,
                 1 + abs(random() % 199) AS step, abs(random() % 1000000) / 1e6 AS draw FROM n),
        odds AS (
          SELECT *, (left + step) % 200 AS right,
                 (worker % 10) / 4.5 * (left - (left + step) % 200) / 60.0 + (worker % 7 - 2) / 6.0 AS x
          FROM drawn)
        SELECT item, worker, left, right,
               CASE WHEN draw < 0.95 / (1 + exp(-x)) THEN 'left'
                    WHEN draw < 0.95 THEN 'right' ELSE 'tie' END AS winner FROM odds"""
    return table(f"comparisons-{count}", select)


def evalica_seconds(path):
    """From the table to a table of scores. It gives no intervals in that time."""
    import evalica

    winners = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    db = connect(path)
    start = time.process_time()
    lefts, rights, verdicts = zip(*db.execute("SELECT left, right, winner FROM labels"), strict=True)
    found = evalica.bradley_terry(lefts, rights, [winners[word] for word in verdicts]).scores
    db.execute("CREATE TEMP TABLE t(contender, score)")
    db.executemany("INSERT INTO t VALUES (?, ?)", found.items())
    assert value(db, "SELECT count(*) FROM t") == 200
    return time.process_time() - start


def speed():
    """CPU time on one thread, from the stored verdicts to a table with intervals."""
    lines = []
    for count in 1_000_000, 10_000_000:
        path = comparisons_table(count)
        repeats = 3 if count == 1_000_000 else 1
        scan = cpu_seconds(path, BARE_SCAN, repeats)
        for method in METHODS if count == 1_000_000 else METHODS[:1]:
            sql = f"CREATE TEMP TABLE t AS SELECT * FROM crowd_ranking('labels', 'method={method}, threads=1')"
            taken = cpu_seconds(path, sql, repeats)
            lines.append([f"{count:,}", method, taken, taken / scan, round(peak_megabytes(path, sql))])
        if count == 1_000_000:
            taken = evalica_seconds(path)
            lines.append([f"{count:,}", "evalica, without intervals", taken, taken / scan, ""])
    print_table(["Comparisons", "Method", "Seconds", "Bare scans", "Peak MB"], lines)


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "panels": panels, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
