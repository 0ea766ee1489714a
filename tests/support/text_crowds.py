"""Simulated and public transcripts and translations, and the word error that they are scored by."""

import csv
import random
from collections import defaultdict
from itertools import accumulate

from harness import make_table, public_folder, rows

PUBLIC_TARGETS = {"speech_clean": 5.4, "speech_other": 10.6}
TRANSCRIBERS = ["alike", "varied", "missing", "inventing", "noisy"]
TRANSLATORS = ["close", "free", "copying"]
STYLES = TRANSCRIBERS + TRANSLATORS

LETTERS = "etaoinshrdlucmfwyp"
_draw = random.Random(0)
WORDS = ["".join(_draw.choices(LETTERS, k=min(2 + at // 15, 4 + at % 5))) for at in range(2000)]
ZIPF = list(accumulate(1 / (at + 2) for at in range(len(WORDS))))


def load_texts(db, name):
    """Makes the tables labels and truth, all text as .import leaves them."""
    for table in "labels", "truth":
        with (public_folder(f"text/{name}") / f"{table}.csv").open(newline="") as file:
            header, *lines = csv.reader(file)
        make_table(db, table, ", ".join(header), lines)


def edit_distance(one, other):
    above = list(range(len(other) + 1))
    for at, word in enumerate(one):
        row = [at + 1]
        for column, faced in enumerate(other):
            row.append(min(above[column] + (word != faced), above[column + 1] + 1, row[-1] + 1))
        above = row
    return above[-1]


def word_error(found, truth):
    """Edits per word of the truth, in per cent. Both map items to texts."""
    edits = sum(edit_distance(found[item].split(), text.split()) for item, text in truth.items())
    return 100 * edits / sum(len(text.split()) for text in truth.values())


def crowd_kit_rover(answers):
    """Crowd-Kit's texts by item, from rows of item, worker and text. It must be installed."""
    import pandas as pd
    from crowdkit.aggregation import ROVER

    frame = pd.DataFrame(answers, columns=["task", "worker", "text"])
    return ROVER(str.split, " ".join).fit_predict(frame).to_dict()


def some_words(rng, count):
    return rng.choices(WORDS, cum_weights=ZIPF, k=count)


def mistaken(rng, word):
    """A typing error, or another word."""
    at = rng.randrange(len(word))
    return rng.choice([word[:at] + rng.choice(LETTERS) + word[at + 1 :], *some_words(rng, 1)])


def draw_worker(rng, style):
    usual = {"noisy": 0.2}.get(style, 0.06)
    rate = usual if style == "alike" else min(0.5, usual * rng.lognormvariate(0, 0.7))
    worker = defaultdict(float, changes=rate, drops=rate / 2, adds=rate / 4)
    if style == "missing" and rng.random() < 0.35:
        worker.update(
            rng.choice([{"drops": rng.uniform(0.2, 0.5)}, {"stops": rng.uniform(0.4, 1)}])
        )
    if style == "inventing" and rng.random() < 0.3:
        worker.update(
            rng.choice([{"adds": rng.uniform(0.15, 0.5)}, {"makes_up": rng.uniform(0.5, 1)}])
        )
    if style == "copying" and rng.random() < 0.3:
        worker["copies"] = rng.uniform(0.6, 1)
    return worker


def with_errors(rng, worker, words, traps):
    """`traps` holds, by word, how hard it is and the mistake that it invites."""
    if rng.random() < worker["makes_up"]:
        return some_words(rng, rng.randint(2, 15))
    if rng.random() < worker["stops"]:
        words = words[: rng.randint(1, len(words))]
    written = []
    for word in words:
        if word not in traps:
            traps[word] = rng.expovariate(1), mistaken(rng, word)
        hardness, lure = traps[word]
        if rng.random() < worker["changes"] * hardness:
            word = lure if rng.random() < 0.4 else mistaken(rng, word)
        if rng.random() >= worker["drops"]:
            written.append(word)
        if rng.random() < worker["adds"]:
            written += some_words(rng, 1)
    return written or words[:1]


def draw_meaning(rng, freedom):
    """Phrases, each with its wordings and how usual those are."""
    phrases = []
    for _ in range(rng.randint(3, 10)):
        wordings = [some_words(rng, rng.randint(1, 3))]
        for _ in range(6):
            words = [word for word in rng.choice(wordings) if rng.random() < 0.5]
            for word in some_words(rng, rng.choice([0, 1, 1, 1, 2])):
                words.insert(rng.randint(0, len(words)), word)
            wordings.append(words)
        ratio = min(1, freedom * rng.uniform(0.3, 1.7))
        phrases.append((wordings, [ratio**at for at in range(7)]))
    return phrases, rng.randrange(1, len(phrases)), freedom * rng.random() * 0.7


def translate(rng, meaning):
    """Either part of the sentence may come first, and neighbouring phrases may change places."""
    phrases, cut, turns = meaning
    chosen = [rng.choices(wordings, weights)[0] for wordings, weights in phrases]
    if rng.random() < turns:
        chosen = chosen[cut:] + chosen[:cut]
    if rng.random() < turns:
        at = rng.randrange(len(chosen) - 1)
        chosen[at : at + 2] = chosen[at + 1], chosen[at]
    return [word for words in chosen for word in words] or phrases[0][0][0]


def draw_crowd(seed, style, items=None):
    """Rows of item, worker and text, and the truth by item. A translation's truth is one more
    translation, without errors. Workers who copy share a poor translation."""
    rng = random.Random(f"{style} {seed}")
    per_item = rng.choice([3, 3, 4, 5, 5, 7, 10])
    workers = [draw_worker(rng, style) for _ in range(per_item + rng.choice([0, 3, 10, 40]))]
    freedom = rng.uniform(0.15, 0.35) if style == "close" else rng.uniform(0.35, 0.8)
    machine = defaultdict(float, changes=0.15, drops=0.05, adds=0.05)
    answers, truth = [], {}
    for item in range(items or rng.choice([30, 60, 120])):
        traps = {}
        meaning = draw_meaning(rng, freedom) if style in TRANSLATORS else None
        words = translate(rng, meaning) if meaning else some_words(rng, rng.randint(4, 20))
        truth[item] = " ".join(words)
        copied = with_errors(rng, machine, translate(rng, meaning), {}) if meaning else None
        for worker in rng.sample(range(len(workers)), per_item):
            meant = translate(rng, meaning) if meaning else words
            written = with_errors(rng, workers[worker], meant, traps)
            is_copy = rng.random() < workers[worker]["copies"]
            answers.append((item, worker, " ".join(copied if is_copy else written)))
    return answers, truth


def method_errors(db):
    """Each method's word error on the tables labels and truth, in per cent."""
    found = rows(db, "SELECT method, notes FROM crowd_evaluate('labels', 'kind=text, gold=truth')")
    return {
        method: 100 * float(notes.split("word_error ")[1].split(";")[0]) for method, notes in found
    }


def trial(db, seed, style):
    answers, truth = draw_crowd(seed, style)
    make_table(db, "labels", "item, worker, text", answers)
    make_table(db, "truth", "item, text", truth.items())
    return method_errors(db)
