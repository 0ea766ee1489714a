"""Crowds that the default method must cope with: cuts of the public sets, and simulations."""

import itertools
import math
import random
from collections import Counter, defaultdict
from typing import NamedTuple

from harness import make_table, public_folder, read_rows

PUBLIC = [
    *("web", "bluebirds", "dog", "rte", "trec", "cf", "music"),
    *("zc_all", "product", "face", "sp_amt", "fact", "llmjudge"),
]
# LLM panels, tiny panels, weak crowds and labelling rules.
HARD = [
    f"hard/{name}"
    for name in (
        *("flowers", "alt_framing", "alt_stars", "llmbar", "faithbench", "chexpert_models"),
        *("chexpert_readers", "politifact6", "truthful3", "ws_chemprot", "ws_trec", "ws_youtube"),
    )
]


class Crowd(NamedTuple):
    votes: list  # Of (item, worker, label).
    truth: dict

    def load(self, db):
        make_table(db, "labels", "item, worker, label", self.votes)
        make_table(db, "truth", "item INTEGER PRIMARY KEY, label", self.truth.items())

    def where(self, keep):
        votes = [vote for vote in self.votes if keep(*vote)]
        return Crowd(votes, {item: self.truth[item] for item, _, _ in votes if item in self.truth})

    def on_items(self, items):
        kept = set(items)
        return self.where(lambda item, _worker, _label: item in kept)

    def by_workers(self, workers):
        kept = set(workers)
        return self.where(lambda _item, worker, _label: worker in kept)

    def of_at_most(self, votes, draws):
        """About that many votes, on whole items. Those with a known answer are kept first."""
        items = sorted(self.by_item(), key=lambda item: (item not in self.truth, draws.random()))
        return self.on_items(items[: len(items) * votes // len(self.votes)])

    def by_item(self):
        groups = defaultdict(list)
        for vote in self.votes:
            groups[vote[0]].append(vote)
        return groups

    def workers(self):
        return sorted({worker for _, worker, _ in self.votes})


def public(name):
    votes, truth = (read_rows(public_folder(name), table) for table in ("labels", "truth"))
    return Crowd(votes, dict(truth))


def three_votes(crowd, draws):
    groups = crowd.by_item().values()
    kept = [vote for votes in groups for vote in draws.sample(votes, min(3, len(votes)))]
    return Crowd(kept, crowd.truth)


def few_items(crowd, draws):
    return crowd.on_items(draws.sample(sorted(crowd.truth), 100))


def half_the_workers(crowd, draws):
    workers = crowd.workers()
    return crowd.by_workers(draws.sample(workers, len(workers) // 2))


def skewed(crowd, draws):
    """The items with gold: all of one class, and a fifth of the others."""
    common = crowd.truth[draws.choice(sorted(crowd.truth))]
    return crowd.on_items(i for i, k in crowd.truth.items() if k == common or draws.random() < 0.2)


def two_classes(crowd, draws):
    """The classes below a random cut against the rest; None if there are only two."""
    classes = sorted(set(crowd.truth.values()))
    if len(classes) == 2:
        return None
    cut = draws.choice(classes[1:])
    votes = [(item, worker, int(label >= cut)) for item, worker, label in crowd.votes]
    return Crowd(votes, {item: int(label >= cut) for item, label in crowd.truth.items()})


def panel_of(size, crowd, draws):
    """Some of the twenty busiest workers, on the items that they share; None if those are few."""
    busiest = [worker for worker, _ in Counter(vote[1] for vote in crowd.votes).most_common(20)]
    panel = crowd.by_workers(draws.sample(busiest, size))
    panel = panel.on_items(i for i, votes in panel.by_item().items() if len(votes) >= min(size, 3))
    return panel if len(panel.truth) >= 100 else None


def small_panel(crowd, draws):
    return panel_of(draws.choice([3, 5, 7]), crowd, draws)


def two_workers(crowd, draws):
    return panel_of(2, crowd, draws)


# How often each is drawn: panels vary most, and are cheap.
CUTS = dict.fromkeys([three_votes, few_items, half_the_workers, skewed, two_classes], 3)
CUTS |= {small_panel: 15, two_workers: 15}


class Design(NamedTuple):
    items: int = 1000
    workers: int = 40
    classes: int = 4
    votes_per_item: int = 5
    skill: tuple = (0.3, 0.9)  # The range of a worker's chance of knowing the answer.
    rarity: float = 1  # Each class is this many times as common as the next.
    activity: float = 0  # The worker of rank r is picked in proportion to r ** -activity.
    bias: float = 0  # The spread of the log-odds of a worker's guesses.
    hard: float = 0  # The share of items on which knowing is a third as likely.
    lure: float = 0  # The share of guesses that go to one class, the same for the whole item.
    near: float = 0  # The share of guesses that go to a neighbour of the truth.
    spammers: float = 0  # Shares of the workers.
    constant: float = 0
    contrary: float = 0
    clones: float = 0


DESIGNS = {
    "independent workers": Design(),
    "two classes, three votes": Design(classes=2, votes_per_item=3),
    "two votes": Design(votes_per_item=2, workers=15),
    "weak workers": Design(classes=2, skill=(0.05, 0.4), votes_per_item=11),
    "biased workers": Design(bias=2, skill=(0.2, 0.7)),
    "biased workers, two classes": Design(classes=2, bias=2, skill=(0.2, 0.7)),
    "a few busy workers": Design(workers=400, activity=1.1, spammers=0.3, bias=1),
    "five votes per worker": Design(workers=1000, spammers=0.2),
    "60% spammers": Design(spammers=0.6, votes_per_item=7),
    "40% give one label": Design(constant=0.4, classes=3, votes_per_item=7),
    "25% contrary": Design(contrary=0.25, classes=2),
    "4 clones among 9": Design(workers=9, votes_per_item=9, clones=0.45, skill=(0.3, 0.6)),
    "hard items": Design(hard=0.3, skill=(0.5, 0.95)),
    "misleading items": Design(hard=0.3, lure=0.5, skill=(0.4, 0.95), votes_per_item=9),
    "ordered grades": Design(classes=5, near=0.8, bias=1, skill=(0.1, 0.8)),
    "classes 2 to 1": Design(classes=2, rarity=2, bias=1),
    "classes 20 to 1": Design(classes=2, rarity=20, bias=1),
    "six ever rarer classes": Design(classes=6, rarity=2, bias=1),
    "one expert among five": Design(workers=5, skill=(0.2, 1), classes=3),
    "20 classes": Design(classes=20, near=0.5, skill=(0.2, 0.8)),
    "30 ever rarer classes": Design(classes=30, rarity=1.2, skill=(0.2, 0.8)),
    "200 classes": Design(classes=200, rarity=1.02, near=0.3, spammers=0.2, votes_per_item=3),
}


def simulated(design, seed):
    draws = random.Random(seed)
    classes, workers = range(design.classes), range(design.workers)
    skills = [draws.uniform(*design.skill) for _ in workers]
    habits = [[math.exp(draws.gauss(0, design.bias)) for _ in classes] for _ in workers]
    roles = [
        role
        for role in ("spammers", "constant", "contrary", "clones")
        for _ in range(int(getattr(design, role) * design.workers))
    ]
    roles += ["honest"] * (design.workers - len(roles))
    draws.shuffle(roles)
    busy = list(itertools.accumulate((1 + worker) ** -design.activity for worker in workers))
    prior = [design.rarity**-k for k in classes]

    def answer(worker, right, ease, lure):
        if roles[worker] == "constant":
            return 0
        if roles[worker] != "spammers" and draws.random() < skills[worker] * ease:
            return (right + (roles[worker] == "contrary")) % design.classes
        if draws.random() < design.lure:
            return lure
        if draws.random() < design.near:
            near = [k for k in (right - 1, right + 1) if k in classes]
            return draws.choices(near, [habits[worker][k] for k in near])[0]
        return draws.choices(classes, habits[worker])[0]

    crowd = Crowd([], dict(enumerate(draws.choices(classes, prior, k=design.items))))
    for item, right in crowd.truth.items():
        ease, lure = 1 / 3 if draws.random() < design.hard else 1, draws.choice(classes)
        panel, copied = set(), None
        while len(panel) < design.votes_per_item:
            panel.update(draws.choices(workers, cum_weights=busy))
        for worker in sorted(panel):
            label = answer(worker, right, ease, lure)
            if roles[worker] == "clones":
                label = copied = label if copied is None else copied
            crowd.votes.append((item, worker, label))
    return crowd
