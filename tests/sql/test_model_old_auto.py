"""Models that the first version of auto stored.

model_auto_1.db was written by commit 3950195 and is never made again. For each kind it holds the
source KIND_votes, the model KIND_model and other votes KIND_batch, with a worker whom the model
never saw. The tables KIND_saved, KIND_lent and KIND_with_history hold what that commit answered.
"""

import shutil

import pytest
from harness import ROOT, connect, rows, value
from stored import NEED_VOTES, STORED, command, labels_of, last_update, relation

each_kind = pytest.mark.parametrize("kind", ["plain", "gold", "clones", "classes"])


@pytest.fixture
def db(tmp_path):
    connection = connect(shutil.copy(ROOT / "tests" / "sql" / "model_auto_1.db", tmp_path))
    yield connection
    connection.close()


@each_kind
def test_it_reads(db, kind):
    model = f"{kind}_model"
    assert rows(db, f"SELECT item, label, confidence FROM {model}") == rows(
        db, f"SELECT * FROM {kind}_saved"
    )
    assert value(db, "SELECT crowd_stale(?)", model) == 0
    need_gold = set() if kind == "gold" else {"crowd_evaluate", "crowd_calibration"}
    for name in {*STORED, *NEED_VOTES} - need_gold:
        assert relation(db, name, model), name
    assert "<svg" in value(db, "SELECT crowd_report(?)", model)


@each_kind
@pytest.mark.parametrize(("source", "saved"), [("votes", "saved"), ("batch", "lent")])
def test_it_lends_its_parameters(db, kind, source, saved):
    lent = f"crowd_truth('{kind}_{source}', 'model={kind}_model')"
    assert labels_of(db, lent) == labels_of(db, f"{kind}_{saved}")


@each_kind
def test_it_serves_as_history(db, kind):
    fit = f"crowd_truth('{kind}_batch', 'method=' || ? || ', history={kind}_model')"
    saved = labels_of(db, f"{kind}_with_history")
    assert labels_of(db, fit, "dawid_skene") == saved
    db.execute(f"CREATE TABLE record AS SELECT * FROM worker_confusion('{kind}_model')")
    by_model, by_table, without = (
        relation(db, "crowd_truth", f"{kind}_batch", options)
        for options in (f"history={kind}_model", "history=record", "")
    )
    assert by_model == by_table != without


@each_kind
def test_it_updates(db, kind):
    db.execute(f"INSERT INTO {kind}_votes SELECT * FROM {kind}_batch WHERE item < 1004")
    command(db, "update", f"{kind}_model")
    assert value(db, f"SELECT crowd_stale('{kind}_model')") == 0
    options = "gold=checked" if kind == "gold" else ""
    fresh = labels_of(db, f"crowd_truth('{kind}_votes', ?)", options)
    assert labels_of(db, f"{kind}_model") == fresh
    assert labels_of(db, f"crowd_truth('{kind}_votes', 'model={kind}_model')") == fresh


def test_a_large_one_is_fitted_afresh_once(db):
    """Nothing says how many updates led to it."""
    for item in 1000, 1001:
        db.execute("INSERT INTO large_later VALUES (?, 1, 1)", [item])
        command(db, "update", "large_model")
        assert (last_update(db, "large_model") == "afresh") == (item == 1000)
        assert labels_of(db, "large_model") == labels_of(db, "crowd_truth('large_votes')")
