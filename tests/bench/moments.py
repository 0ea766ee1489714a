"""The moment and minimax methods: their errors, density estimates and costs.

Arguments name the parts to run: density, accuracy, speed, growth. The default is all of them.
"""

import math
import sys
import tempfile
import time
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import (
    DATA,
    connect,
    error_percent,
    load_folder,
    make_labels,
    rows,
    value,
)
from measuring import cpu_seconds, print_table, simulated_table

REPEATS = 30
FRESH_ITEMS = 3000
# Items, workers, classes, and the chance that one of the last workers copies the first.
CROWDS = [
    (50, 5, 3, 0),
    (50, 10, 3, 0),
    (50, 25, 3, 0),
    (200, 5, 3, 0),
    (200, 25, 3, 0),
    (100, 15, 5, 0),
    (200, 10, 3, 0.5),
]
COPIERS = 3
DENSITY_METHODS = {
    "EM, random start": "method=dawid_skene, init=random",
    "spectral": "method=spectral",
    "spectral_em": "method=spectral_em",
    "mlmm": "method=mlmm",
    "mlmm, lambda=1": "method=mlmm, lambda=1",
    "EM, vote start": "method=dawid_skene",
    "EM, smoothing=1": "method=dawid_skene, smoothing=1",
}
# The errors in Tian and Zhu's Table 2.
PUBLISHED = [
    ("method=minimax_entropy, form=published", "web", 11.10),
    ("method=minimax_entropy, form=published", "bluebirds", 8.33),
    ("method=ordinal_minimax_entropy", "web", 10.40),
]
SEEDED_SETS = ["web", "bluebirds", "dog", "rte", "trec", "music"]
# Each with the rounds that are timed. At the optimum L-BFGS has no work left, so a run that gets
# there early is shown as nan.
ROUNDS = {
    "method=spectral_em": 200,
    "method=mlmm, lambda=1000": 20,
    "method=minimax_entropy": 12,
    "method=ordinal_minimax_entropy": 12,
}
# Votes, and votes per item.
SIZES = [(25_000, 5), (100_000, 5), (400_000, 5), (400_000, 200)]


@dataclass
class Crowd:
    """A distribution of one vote from each worker."""

    prior: np.ndarray
    confusion: np.ndarray  # By worker, true class and given class.
    copying: float = 0

    @classmethod
    def drawn(cls, workers, classes, copying, random):
        shapes = 1 + 2 * np.eye(classes)
        confusion = [[random.dirichlet(shape) for shape in shapes] for _ in range(workers)]
        return cls(random.dirichlet([10] * classes), np.array(confusion), copying)

    @classmethod
    def fitted(cls, db, options):
        prior = rows(db, "SELECT prior FROM crowd_classes('labels', ?) ORDER BY label", options)
        cells = rows(
            db,
            "SELECT probability FROM worker_confusion('labels', ?) "
            "ORDER BY worker, true_label, given_label",
            options,
        )
        return cls(np.ravel(prior), np.reshape(cells, (-1, len(prior), len(prior))))

    def sample(self, items, random):
        """Votes by item and worker."""
        truth = random.choice(len(self.prior), items, p=self.prior)
        bounds = self.confusion[:, truth, :-1].cumsum(axis=2)
        votes = (random.random((*bounds.shape[:2], 1)) > bounds).sum(axis=2).T
        copies = random.random((items, COPIERS)) < self.copying
        votes[:, -COPIERS:] = np.where(copies, votes[:, :1], votes[:, -COPIERS:])
        return votes

    def log_density(self, votes):
        """The mean over the items."""
        chances = self.confusion[np.arange(votes.shape[1]), :, votes]
        same = (votes[:, -COPIERS:] == votes[:, :1])[:, :, None]
        chances[:, -COPIERS:] += self.copying * (same - chances[:, -COPIERS:])
        return np.log(chances.prod(axis=1) @ self.prior).mean()


def divergences(db, design, seed):
    """Each method's KL divergence from one random crowd, in nats per item."""
    items, workers, classes, copying = design
    random = np.random.default_rng([items, workers, classes, seed])
    crowd = Crowd.drawn(workers, classes, copying, random)
    votes, fresh = crowd.sample(items, random), crowd.sample(FRESH_ITEMS, random)
    make_labels(db, [(*place, int(label)) for place, label in np.ndenumerate(votes)])
    shared = f"seed={seed}, classes={list(range(classes))}"
    best = crowd.log_density(fresh)
    return {
        name: best - Crowd.fitted(db, f"{options}, {shared}").log_density(fresh)
        for name, options in DENSITY_METHODS.items()
    }


def density():
    db = connect()
    lines = []
    for design in CROWDS:
        runs = [divergences(db, design, seed) for seed in range(REPEATS)]
        gains = np.array([run["EM, vote start"] - run["mlmm"] for run in runs])
        lines.append(
            [
                ", ".join(map(str, design[:3])) + (", copying" if design[3] else ""),
                *(f"{np.mean([run[name] for run in runs]):.3f}" for name in DENSITY_METHODS),
                f"{gains.mean():+.3f} ± {gains.std(ddof=1) / REPEATS**0.5:.3f}",
            ]
        )
    print_table(["Items, workers, classes", *DENSITY_METHODS, "Gain of mlmm"], lines)


def accuracy():
    """The published errors beside ours, and what the seed changes."""
    sets = {name: connect() for name in SEEDED_SETS}
    for name, db in sets.items():
        load_folder(db, DATA / name)
    print_table(
        ["Options", "Set", "Published", "Ours"],
        [
            [f"`{options}`", name, published, error_percent(sets[name], options)]
            for options, name, published in PUBLISHED
        ],
    )

    def spread(db, options):
        errors = [error_percent(db, f"{options}, seed={seed}") for seed in range(10)]
        return f"{min(errors):.1f} to {max(errors):.1f}"

    seeded = ["method=spectral", "method=spectral_em", "method=dawid_skene, init=random"]
    print_table(
        ["Seeds 0 to 9", *sets],
        [[f"`{options}`", *(spread(db, options) for db in sets.values())] for options in seeded],
    )


def fit_seconds(path, options):
    sql = f"SELECT iterations FROM crowd_summary('labels', '{options}, threads=1')"
    return cpu_seconds(path, sql)


def speed():
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    frame = pd.read_csv(DATA / "web" / "labels.csv").rename(columns={"item": "task"})
    runs = timeit.repeat(
        lambda: DawidSkene().fit_predict(frame), timer=time.process_time, repeat=3, number=1
    )
    lines = [["Crowd-Kit's DawidSkene", f"{min(runs):.3f}", 1.0]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "web.db"
        load_folder(connect(path), DATA / "web")
        for name in "spectral spectral_em mlmm minimax_entropy ordinal_minimax_entropy".split():
            took = fit_seconds(path, f"method={name}")
            lines.append([f"`{name}`", f"{took:.3f}", took / min(runs)])
    print_table(["On web", "CPU seconds", "Ratio"], lines)


def growth():
    def objective(path, options):
        return value(connect(path), "SELECT objective FROM crowd_summary('labels', ?)", options)

    def round_seconds(path, options):
        if options not in ROUNDS:  # It has no rounds: all that it adds to reading the votes.
            return fit_seconds(path, options) - fit_seconds(path, "method=majority")
        rounds = ROUNDS[options]
        first, last, longer = (f"{options}, tol=0, max_iter={n}" for n in (1, rounds, rounds + 1))
        if "spectral" not in options and not objective(path, longer) < objective(path, last):
            return math.nan
        return (fit_seconds(path, longer) - fit_seconds(path, first)) / rounds

    paths = [
        simulated_table(
            f"moments-{votes}-{depth}",
            f"items={votes // depth}, workers=250, classes=4, votes_per_item={depth}, seed=1",
        )
        for votes, depth in SIZES
    ]
    print_table(
        [
            "Nanoseconds per vote and round",
            *(f"{n:,} votes, {depth} an item" for n, depth in SIZES),
        ],
        [
            [f"`{options.removeprefix('method=')}`"]
            + [
                f"{1e9 * round_seconds(path, options) / votes:.0f}"
                for path, (votes, _) in zip(paths, SIZES, strict=True)
            ]
            for options in ["method=spectral", *ROUNDS]
        ],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (density, accuracy, speed, growth)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        if name in ("accuracy", "speed") and not (DATA / "web").exists():
            print(f"\nSkipped {name}: no public data in {DATA}")
        else:
            parts[name]()
