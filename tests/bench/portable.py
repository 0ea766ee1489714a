"""The portable Linux wheel's CPU time over the native build's. It needs ./run dist first."""

import argparse
import platform
import sys
import tempfile
import zipfile

import harness
from measuring import consensus_sql, cpu_seconds, print_table, standard_table
from speed import METHODS


def best_seconds(builds, options, turns):
    """The builds take turns, so that a drift in the machine's pace reaches both alike."""
    times = [[] for _ in builds]
    for _ in range(turns):
        for own, harness.EXTENSION in zip(times, builds, strict=True):
            own.append(cpu_seconds(standard_table(), consensus_sql(f"{options}, threads=1"), 1))
    return [min(own) for own in times]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5)
    turns = parser.parse_args().turns
    target = f"linux-{platform.machine()}"
    wheel = next(harness.ROOT.glob(f"dist/{target}/*.whl"), None)
    if wheel is None:
        sys.exit(f"there is no portable wheel yet; run ./run dist {target}")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as archive:
        builds = harness.EXTENSION, archive.extract("sqlite_crowd/crowd.so", folder)
        times = ((name, *best_seconds(builds, options, turns)) for name, options in METHODS.items())
        print_table(
            ["CPU seconds", "Native", "Portable", "Ratio"],
            ([name, native, portable, portable / native] for name, native, portable in times),
        )


if __name__ == "__main__":
    main()
