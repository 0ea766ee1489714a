"""Time and memory per vote on large and skewed tables, and the cost of many small fits."""

import argparse

from harness import connect
from measuring import (
    BARE_SCAN,
    STANDARD,
    consensus_sql,
    peak_megabytes,
    print_table,
    seconds,
    simulated_table,
    standard_table,
    table,
)

EM = "method=dawid_skene, max_iter=20, tol=0, threads=1"
VOTES = f"FROM crowd_simulate('{STANDARD}')"


def skewed_tables():
    """Each has about 5M votes on 1M items, like the standard table."""
    yield (
        "one worker has half the votes",
        table("busy-worker", f"SELECT item, iif(rowid % 2, 0, worker) AS worker, label {VOTES}"),
    )
    yield "1M workers", simulated_table("many-workers", STANDARD.replace("5000,", "1000000,"))
    yield (
        "one item has 100,000 votes",
        table("busy-item", f"SELECT iif(item <= 20000, 0, item) AS item, worker, label {VOTES}"),
    )
    yield (
        "1,000 classes",
        simulated_table("thousand-classes", STANDARD.replace("classes=4", "classes=1000")),
    )


def cost(path, options):
    sql = consensus_sql(f"{options}, repeats=all")
    return seconds(path, sql, 3 if options == EM else 1), peak_megabytes(path, sql)


def compare_shapes():
    lines = []
    for name, options in ("dawid_skene", EM), ("auto", "threads=1"):
        base_time, base_memory = cost(standard_table(), options)
        for shape, path in skewed_tables():
            if options == EM and "classes" in shape:
                continue  # Its matrices would take 40 GB, so it is refused.
            time, memory = cost(path, options)
            lines.append([shape, f"`{name}`", time / base_time, memory / base_memory])
    print_table(["Shape", "Method", "Time / standard", "Memory / standard"], lines)


def compare_sizes():
    large = simulated_table("fifty-million", STANDARD.replace("items=1000000", "items=10000000"))
    (base_time, base_memory), (time, memory) = cost(standard_table(), EM), cost(large, EM)
    print_table(
        ["Size", "Time per vote / standard", "Memory per vote / standard", "Bytes per vote"],
        [["50M votes", time / base_time / 10, memory / base_memory / 10, memory * 2**20 / 5e7]],
    )


def compare_small_fits():
    path = table(
        "small-groups",
        "SELECT (item - 1) / 20 AS project, item, worker, label "
        "FROM crowd_simulate('items=200000, workers=10, classes=4')",
    )
    connect(path).execute(
        "CREATE INDEX IF NOT EXISTS by_project ON labels(project, item, worker, label)"
    )
    lines = []
    for options in "majority, threads=1", EM, "max_iter=20, tol=0, threads=1":
        aggregate = f"SELECT length(crowd_truth(item, worker, label, '{options}')) FROM labels"
        whole = seconds(path, f"{aggregate} NOT INDEXED")
        indexed = seconds(path, f"{aggregate} INDEXED BY by_project GROUP BY project")
        sorting = seconds(path, f"{aggregate} NOT INDEXED GROUP BY project")
        bare = seconds(path, f"{BARE_SCAN} NOT INDEXED GROUP BY project")
        lines.append([f"`{options}`", indexed / whole, sorting / whole, bare / whole])
    print_table(
        ["Time / one fit of all", "With an index", "Without", "Of that, SQLite's sorting"], lines
    )


PARTS = {"small": compare_small_fits, "shapes": compare_shapes, "large": compare_sizes}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default all")
    for part in parser.parse_args().parts or PARTS:
        PARTS[part]()
