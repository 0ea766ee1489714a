"""A table that no worker may hold, from Parquet to Parquet: ./run bench dask_cluster [MILLIONS]

Two worker processes with one thread each. Times are by the wall clock.
"""

import sys
import tempfile
import time
from pathlib import Path

from cluster import crowd_dask, local_cluster
from measuring import print_table

WORKER_MEGABYTES = 800
WORKERS, CLASSES, VOTES_PER_ITEM = 2000, 4, 5
VOTES_PER_FILE = 500_000
ROUNDS = (2, 8)


def write_file(folder, at, files):
    """Each of an item's votes is in another file. An item's class is its id modulo CLASSES."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(at)
    block = at % (files // VOTES_PER_ITEM)
    item = np.arange(block * VOTES_PER_FILE, (block + 1) * VOTES_PER_FILE)
    worker = rng.integers(WORKERS, size=len(item))
    knows = rng.random(len(item)) < 0.3 + 0.6 * worker / WORKERS
    label = np.where(knows, item % CLASSES, rng.integers(CLASSES, size=len(item)))
    frame = pd.DataFrame({"item": item, "worker": worker, "label": label})
    frame.to_parquet(folder / f"{at}.parquet")
    return frame.memory_usage().sum()


def main(millions=50):
    import dask.dataframe as dd

    votes = millions * 10**6
    files = votes // VOTES_PER_FILE
    lines, seconds = [], []
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name) / "votes", Path(name) / "truth"
        source.mkdir()
        size = sum(write_file(source, at, files) for at in range(files)) / 1e6
        print(f"{votes:,} votes take {size:.0f} MB in pandas; a worker may use {WORKER_MEGABYTES}.")
        jobs = [*(f"dawid_skene, max_iter={rounds}, tol=0" for rounds in ROUNDS), "auto"]
        for options in jobs:
            with local_cluster(memory_limit=f"{WORKER_MEGABYTES}MB"):
                start = time.perf_counter()
                frame = dd.read_parquet(source).repartition(npartitions=files)
                crowd_dask().truth(frame, options, sample=2 * 10**6).to_parquet(out, overwrite=True)
                seconds.append(time.perf_counter() - start)
                found = dd.read_parquet(out, columns=["item", "label"])
                assert len(found) == votes // VOTES_PER_ITEM
                right = (found["label"] == found["item"] % CLASSES).mean().compute()
            lines.append([f"`{options}`", round(seconds[-1]), 100 * float(right)])
    print_table(["Options", "Seconds", "Right, %"], lines)
    per_round = (seconds[1] - seconds[0]) / (ROUNDS[1] - ROUNDS[0])
    once = seconds[0] - ROUNDS[0] * per_round
    costs = {"A round": per_round, "All but the rounds": once, "`auto`": seconds[2]}
    print_table(
        ["Work", "Core-nanoseconds per vote"],
        ([k, round(2e9 * v / votes)] for k, v in costs.items()),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
