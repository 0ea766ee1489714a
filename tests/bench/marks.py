"""Spans and boxes: ./run bench marks [accuracy crowds speed]"""

from statistics import fmean

from harness import connect, public_folder
from kind_tables import mark_table, print_scaling
from mark_crowds import (
    PUBLIC_TARGETS,
    Crowd,
    calibration_error,
    consensus,
    f1,
    load_marks,
    plain_majority,
    read_marks,
)
from measuring import print_table, run_parts

CROWDS = 1000


def accuracy():
    db = connect()
    lines = []
    for name in PUBLIC_TARGETS:
        kind = name.split("/")[0]
        sheets, truth = read_marks(public_folder(name))
        load_marks(db, kind, sheets)
        found, plain = consensus(db, kind), consensus(db, kind, "majority")
        lines.append([name, f1(found, truth), f1(plain, truth), calibration_error(found, truth)])
    print_table(["Set", "`auto`: F1", "`majority`: F1", "`auto`: ECE"], lines)


def crowds():
    db = connect()
    lines = []
    for kind in "spans", "boxes":
        pairs = []
        for seed in range(10_000, 10_000 + CROWDS):
            crowd = Crowd(kind, seed)
            load_marks(db, kind, crowd.sheets)
            results = consensus(db, kind), plain_majority(crowd.sheets)
            pairs.append([f1(found, crowd.truth) for found in results])
        gains = [own - plain for own, plain in pairs]
        means = map(fmean, zip(*pairs, strict=True))
        lines.append([kind, *means, sum(gain < -5 for gain in gains), -min(gains)])
    print_table(["Kind", "`auto`", "Majority", "Crowds over 5 behind", "Most behind"], lines)


def speed():
    print_scaling("spans", mark_table, "sum(item + worker + start + end + label)", 10**6)
    print_scaling("boxes", mark_table, "sum(item + worker + x + y + width + height + label)", 10**6)


if __name__ == "__main__":
    run_parts(accuracy, crowds, speed)
