"""Alpha for tags and text against NLTK, and the word vote against Crowd-Kit's ROVER."""

from collections import defaultdict
from statistics import fmean

import pytest
import tag_crowds
import text_crowds
from harness import make_table, package, rows, value
from text_crowds import TRANSLATORS, crowd_kit_rover, word_error


def alpha(db, kind):
    return value(db, "SELECT value FROM crowd_agreement('labels', ?)", f"kind={kind}, metric=alpha")


def texts(db, method):
    return dict(rows(db, "SELECT item, text FROM crowd_text('labels', ?)", method))


@pytest.mark.parametrize("style", tag_crowds.STYLES)
def test_masi_alpha(db, style):
    metrics = package("nltk.metrics")
    ticks, _ = tag_crowds.draw_crowd(0, style, items=30)
    make_table(db, "labels", "item, worker, label", ticks)
    sets = defaultdict(frozenset)
    for item, worker, tag in ticks:
        sets[worker, item] |= {tag} - {None}

    def distance(one, other):
        return metrics.masi_distance(one, other) if one or other else 0  # NLTK would divide by 0.

    task = metrics.AnnotationTask([(*key, own) for key, own in sets.items()], distance)
    assert alpha(db, "tags") == pytest.approx(task.alpha(), abs=1e-9)


def test_alpha_by_word_edits(db):
    metrics = package("nltk.metrics")
    answers, _ = text_crowds.draw_crowd(0, "noisy", items=8)
    make_table(db, "labels", "item, worker, text", answers)
    task = metrics.AnnotationTask(
        [(worker, item, tuple(text.split())) for item, worker, text in answers],
        lambda one, other: metrics.edit_distance(one, other) / max(len(one), len(other)),
    )
    assert alpha(db, "text") == pytest.approx(task.alpha(), abs=1e-9)


def test_rover_mostly_gives_crowd_kits_text(db):
    """The two align in another order, and break ties in other ways."""
    package("crowdkit")
    text_crowds.load_texts(db, "speech_clean")
    db.execute("DELETE FROM labels WHERE item + 0 > 150")
    truth = dict(rows(db, "SELECT * FROM truth WHERE item + 0 <= 150"))
    theirs, ours = crowd_kit_rover(rows(db, "SELECT * FROM labels")), texts(db, "rover")
    assert word_error(ours, theirs) < 3
    assert word_error(ours, truth) == pytest.approx(word_error(theirs, truth), abs=0.5)


@pytest.mark.parametrize("style", TRANSLATORS)
def test_the_default_beats_crowd_kits_rover_on_translations(db, style):
    package("crowdkit")
    gains = []
    for seed in range(4):
        answers, truth = text_crowds.draw_crowd(seed, style, items=40)
        make_table(db, "labels", "item, worker, text", answers)
        gains.append(
            word_error(crowd_kit_rover(answers), truth) - word_error(texts(db, "auto"), truth)
        )
    assert min(gains) > -1 and fmean(gains) > 0.5
