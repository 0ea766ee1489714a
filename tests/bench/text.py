"""Text: ./run bench text [accuracy peer speed]"""

import tempfile
from pathlib import Path
from statistics import fmean

from harness import connect
from kind_tables import job, print_scaling, text_table
from measuring import cpu_seconds, peer_seconds, print_table, run_parts
from text_crowds import (
    PUBLIC_TARGETS,
    TRANSCRIBERS,
    TRANSLATORS,
    load_texts,
    method_errors,
    trial,
)

CROWDS = 60


def accuracy():
    db = connect()
    found = {}
    for name in PUBLIC_TARGETS:
        load_texts(db, name)
        found[name] = method_errors(db)
    for name, styles in ("transcribers", TRANSCRIBERS), ("translators", TRANSLATORS):
        seeds = range(10_000, 10_000 + CROWDS)
        trials = [trial(db, seed, style) for style in styles for seed in seeds]
        found[f"{len(trials)} crowds of {name}"] = {
            m: fmean(t[m] for t in trials) for m in trials[0]
        }
        print(f"Most behind the medoid, {name}:", max(t["auto"] - t["medoid"] for t in trials))
    print_table(
        ["Word error, %", *found], ([m, *(own[m] for own in found.values())] for m in trials[0])
    )


def rover(frame):
    from crowdkit.aggregation import ROVER

    return ROVER(str.split, " ".join).fit_predict(frame.rename(columns={"item": "task"}))


def peer():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.db"
        load_texts(connect(path), "speech_clean")
        ratio = peer_seconds(path, rover) / cpu_seconds(path, job("text"))
    print(f"Times as fast as Crowd-Kit's ROVER on speech_clean: {ratio:.0f}")


def speed():
    print_scaling("text", text_table, "sum(item + worker + length(text))", 10**5)


if __name__ == "__main__":
    run_parts(accuracy, peer, speed)
