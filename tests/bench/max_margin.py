"""The max-margin methods' errors and costs. Name parts to run only those: paper web scale."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, stdev

from harness import DATA, connect, error_percent, load_folder
from measuring import (
    cpu_seconds,
    peak_megabytes,
    print_table,
    simulated_table,
)

METHODS = ["weighted_majority", "m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"]
SEEDED = ["gibbs_crowdsvm", "online_crowdsvm"]
SETS = ["web", "bluebirds", "hard/flowers"]
# Tian and Zhu's Table 2, for those sets.
PAPER = {
    "majority": ("26.90", "24.07", "22.00"),
    "weighted_majority": ("15.04", "27.78", "19.00"),
    "m3v": ("12.74", "20.37", "13.50"),
    "dawid_skene": ("16.92", "10.19", "13.00"),
    "dawid_skene_prior": ("13.26", "10.19", "13.50"),
    "crowdsvm": ("9.42", "10.19", "13.50"),
    "gibbs_crowdsvm": ("7.99 ± 0.26", "10.37 ± 0.41", "12.10 ± 1.07"),
    "online_crowdsvm": ("", "", ""),
}
VARIANTS = [
    ("crowdsvm", ""),
    ("crowdsvm", "smoothing=0.1"),
    ("crowdsvm", "smoothing=5"),
    ("crowdsvm", "counts=soft"),
    ("crowdsvm", "class_prior=learned"),
    ("gibbs_crowdsvm", ""),
    ("gibbs_crowdsvm", "sampler=slice"),
    ("online_crowdsvm", ""),
    ("online_crowdsvm", "batch_size=1"),
    ("online_crowdsvm", "batch_size=500"),
]


def fit_sql(method, *options):
    """Reads the votes and fits them, on one thread."""
    text = ", ".join([f"method={method}", "threads=1", *options])
    return f"SELECT iterations FROM crowd_summary('labels', '{text}')"


def public_set(name, path=":memory:"):
    if not (DATA / name / "truth.csv").exists():
        sys.exit(f"no public data in {DATA / name}; set CROWD_DATA")
    db = connect(path)
    load_folder(db, DATA / name)
    return db


def error_cell(db, method, options=""):
    """Over seeds 1 to 5 where the seed matters."""
    text = ", ".join(filter(None, [f"method={method}", options]))
    if method not in SEEDED:
        return f"{error_percent(db, text):.2f}"
    errors = [error_percent(db, f"{text}, seed={seed}") for seed in range(1, 6)]
    return f"{fmean(errors):.2f} ± {stdev(errors):.2f}"


def paper():
    """Table 2 beside our errors, and what the options change."""
    header = ["method"]
    lines = [[f"`{method}`"] for method in PAPER]
    for column, name in enumerate(SETS):
        db = public_set(name)
        header += [f"{Path(name).name}: paper", "defaults", "`tune=likelihood`"]
        for line, (method, published) in zip(lines, PAPER.items(), strict=True):
            tuned = error_cell(db, method, "tune=likelihood") if method in METHODS[1:] else ""
            line += [published[column], error_cell(db, method), tuned]
    print_table(header, lines)

    sets = {name: public_set(name) for name in [*SETS[:2], "cf", "product", "trec"]}
    print_table(
        ["method", "option", *sets],
        [
            [f"`{method}`", option and f"`{option}`"]
            + [error_cell(db, method, option) for db in sets.values()]
            for method, option in VARIANTS
        ],
    )


def web():
    """Against Crowd-Kit's DawidSkene, which is handed a DataFrame."""
    import pandas
    from crowdkit.aggregation import DawidSkene

    frame = pandas.read_csv(DATA / "web" / "labels.csv").rename(columns={"item": "task"})
    peer = float("inf")
    for _ in range(3):
        start = time.process_time()
        DawidSkene().fit_predict(frame)
        peer = min(peer, time.process_time() - start)
    lines = [["Crowd-Kit's `DawidSkene`", f"{peer:.3f}", "1"]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "web.db"
        public_set("web", path).close()
        for method in METHODS:
            seconds = cpu_seconds(path, fit_sql(method))
            lines.append([f"`{method}`", f"{seconds:.3f}", f"{peer / seconds:.0f}"])
    print_table(["on web", "CPU seconds", "times as fast"], lines)


def seconds_per_round(path, method):
    """Without the time to read the votes."""
    rounds = 100 if method == "weighted_majority" else 10  # Ten would drown in that time.
    reading = cpu_seconds(path, fit_sql("majority"))
    return (cpu_seconds(path, fit_sql(method, f"max_iter={rounds}", "tol=0")) - reading) / rounds


def scale():
    """Memory with many workers, and time against the number of votes."""
    design = "classes=4, votes_per_item=5, seed=1"
    wide = simulated_table("many-workers", f"items=400000, workers=100000, {design}")
    small = simulated_table("200k-votes", f"items=40000, workers=2000, {design}")
    large = simulated_table("2m-votes", f"items=400000, workers=2000, {design}")
    print_table(
        ["method", "peak MB: 2M votes, 100,000 workers", "time per round: 2M votes / 200,000"],
        [
            [
                f"`{method}`",
                f"{peak_megabytes(wide, fit_sql(method)):.0f}",
                f"{seconds_per_round(large, method) / seconds_per_round(small, method):.1f}",
            ]
            for method in METHODS
        ],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (paper, web, scale)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
