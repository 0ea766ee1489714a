"""Simulated crowds that mark spans or boxes, with plain rules and scores to hold a fit against.

A mark is (start, end, label) or (x, y, width, height, label).
"""

import csv
import random
from collections import Counter, defaultdict
from statistics import median

from harness import make_table, rows

GEOMETRY = {"spans": "start, end", "boxes": "x, y, width, height"}
PUBLIC_TARGETS = {"spans/conll": 73.5, "spans/pico": 59, "boxes/braylan": 78}


class Crowd:
    """Random in every respect. `sheets[item][worker]` and `truth[item]` are lists of marks."""

    def __init__(self, kind, seed, **fixed):
        self.kind, self.random = kind, random.Random(seed)
        pick, uniform = self.random.choice, self.random.uniform
        self.design = design = {
            "items": pick([12, 30, 60]),
            "voters": pick([2, 3, 3, 4, 5, 5, 7]),
            "spare_workers": pick([0, 0, 3, 15]),
            "objects": pick([2, 4, 8]),
            "labels": pick([1, 2, 4]),
            "room": pick([1, 2, 5]),
            "missers": pick([0, 0.2, 0.4]),
            "inventors": pick([0, 0.2, 0.4]),
            "decoys": pick([0, 0, 0.3, 1]),  # Places that tempt everyone, for each object.
            "hard": pick([0, 0, 0.3]),  # Objects that everyone misses more often.
            "sloppiness": uniform(0.2, 1),
        } | fixed
        self.workers = [
            self.new_worker() for _ in range(design["voters"] + design["spare_workers"])
        ]
        self.sheets, self.truth = {}, {}
        for item in range(design["items"]):
            self.add_item(item)

    def new_worker(self):
        uniform, design = self.random.uniform, self.design
        role = self.random.random()
        return {
            "recall": uniform(0.2, 0.55) if role < design["missers"] else uniform(0.7, 0.98),
            "invents": uniform(0.4, 1.2) if role > 1 - design["inventors"] else uniform(0, 0.12),
            "tempted": uniform(0.05, 0.4),
            "noise": design["sloppiness"] * uniform(0.2, 1),
        }

    def new_mark(self):
        between, design = self.random.randint, self.design
        label = f"L{self.random.randrange(design['labels'])}"
        room = design["objects"] * design["room"]
        if self.kind == "spans":
            start = between(0, 15 * room)
            return start, start + between(1, 6), label
        side = int(150 * room**0.5)
        return between(0, side), between(0, side), between(25, 130), between(25, 130), label

    def drawn(self, mark, noise):
        chance = self.random.random
        label = self.new_mark()[-1] if chance() < 0.3 * noise else mark[-1]
        if self.kind == "spans":
            start, end = (
                edge + (self.random.choice([-2, -1, -1, 1, 1, 2]) if chance() < 0.3 * noise else 0)
                for edge in mark[:2]
            )
            return (start, end, label) if 0 <= start < end else (*mark[:2], label)
        x, y, width, height = mark[:4]
        left, top, right, bottom = (
            round(edge + self.random.gauss(0, 0.15 * noise * size))
            for edge, size in [(x, width), (y, height), (x + width, width), (y + height, height)]
        )
        return left, top, max(right - left, 2), max(bottom - top, 2), label

    def fits(self, mark, others):
        return all(iou(mark, other) <= (self.kind == "boxes") * 0.3 for other in others)

    def add_item(self, item):
        chance, design = self.random.random, self.design
        places = []
        for _ in range(
            self.random.randint(0, round(2 * design["objects"] * (1 + design["decoys"])))
        ):
            if self.fits(mark := self.new_mark(), places):
                places.append(mark)
        ease = {
            mark: 0.55 if chance() < design["hard"] else 1
            for mark in places
            if chance() * (1 + design["decoys"]) < 1
        }
        self.truth[item], self.sheets[item] = list(ease), {}
        for name in self.random.sample(range(len(self.workers)), design["voters"]):
            worker = self.workers[name]
            wanted = [
                self.drawn(mark, worker["noise"])
                for mark in places
                if chance() < (worker["recall"] * ease[mark] if mark in ease else worker["tempted"])
            ]
            tries = range(2 * design["objects"])
            wanted += [self.new_mark() for _ in tries if chance() < worker["invents"] / 2]
            sheet = self.sheets[item][name] = []
            for mark in wanted:
                if self.kind == "boxes" or self.fits(mark, sheet):
                    sheet.append(mark)


def load_marks(db, kind, sheets, truth=None):
    """Makes the table marks, and the table truth. An empty list becomes a blank row."""
    blank = [(None,) * (3 if kind == "spans" else 5)]
    make_table(
        db,
        "marks",
        f"item, worker, {GEOMETRY[kind]}, label",
        [
            (item, worker, *mark)
            for item, workers in sheets.items()
            for worker, marks in workers.items()
            for mark in marks or blank
        ],
    )
    if truth is not None:
        known = [(item, *mark) for item, marks in truth.items() for mark in marks or blank]
        make_table(db, "truth", f"item, {GEOMETRY[kind]}, label", known)


def read_marks(folder):
    """The sheets and the truth of a public set."""

    def lines(name):
        with (folder / name).open(newline="") as file:
            return list(csv.reader(file))[1:]

    def marks(cells):
        return [(*map(float, cells[:-1]), cells[-1])] if cells[0] else []

    sheets, truth = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for item, worker, *cells in lines("labels.csv"):
        sheets[int(item)][int(worker)] += marks(cells)
    for item, *cells in lines("truth.csv"):
        truth[int(item)] += marks(cells)
    return sheets, truth


def consensus(db, kind, options=""):
    """By item, each mark's confidence."""
    found = defaultdict(dict)
    query = f"SELECT item, confidence, {GEOMETRY[kind]}, label FROM crowd_{kind}('marks', ?)"
    for item, confidence, *mark in rows(db, query, options):
        found[item][tuple(mark)] = confidence
    return found


def iou(one, other):
    if len(one) == 3:
        both = max(0, min(one[1], other[1]) - max(one[0], other[0]))
        return both / (one[1] - one[0] + other[1] - other[0] - both)
    width = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    height = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    both = width * height if width > 0 and height > 0 else 0
    return both / (one[2] * one[3] + other[2] * other[3] - both)


def right_marks(marks, known, least_iou=0.5):
    """Spans must be equal. Boxes are matched one to one within a label, greedily by IoU."""
    if not known or len(known[0]) == 3:
        return set(marks) & set(known)
    pairs = [(iou(one, other), one, other) for one in marks for other in known]
    right, used = set(), set()
    for _, one, other in sorted((p for p in pairs if p[0] >= least_iou), reverse=True):
        if one[-1] == other[-1] and one not in right and other not in used:
            right.add(one)
            used.add(other)
    return right


def f1(found, truth, least_iou=0.5):
    """In percent, over all items of `truth` together."""
    right = sum(len(right_marks(found[item], known, least_iou)) for item, known in truth.items())
    return 200 * right / sum(len(found[item]) + len(known) for item, known in truth.items())


def calibration_error(found, truth):
    """In points, over ten bins of equal width."""
    gaps, count = Counter(), 0
    for item, known in truth.items():
        right = right_marks(found[item], known)
        for mark, confidence in found[item].items():
            gaps[min(int(confidence * 10), 9)] += confidence - (mark in right)
            count += 1
    return 100 * sum(map(abs, gaps.values())) / count


def plain_majority(sheets, strictly=False):
    """What half of an item's workers marked, or `strictly` more than half.

    Boxes join the first group whose first box they overlap by half, and its medians stand for it.
    """
    found = defaultdict(list)
    for item, workers in sheets.items():
        groups = defaultdict(dict)
        for worker, marks in workers.items():
            for mark in marks:
                near = (
                    first
                    for first, group in groups.items()
                    if len(mark) == 5 and worker not in group and iou(first, mark) >= 0.5
                )
                groups[next(near, mark)][worker] = mark
        for group in groups.values():
            if 2 * len(group) >= len(workers) + strictly:
                *edges, labels = zip(*group.values(), strict=True)
                found[item].append((*map(median, edges), max(sorted(labels), key=labels.count)))
    return found
