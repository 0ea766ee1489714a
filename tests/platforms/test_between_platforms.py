"""Every target that .ci/platforms was given, against the others and this machine's own build."""

import os

import bridge
import pytest
from harness import DATA, ROOT, connect, load_public, rows, sets_with_gold, value
from stored import command, create, everything, labels_of, simulate

TARGETS = os.environ.get("CROWD_TARGETS", "").split()
PLATFORMS = ["here", *TARGETS]
MODELS = {
    "default_model": "",
    "with_gold": "method=dawid_skene, gold=checked",
    "with_items": "method=glad, max_iter=5",
}
NEAR_TIE = 1e-3


def connect_on(platform, path=":memory:"):
    if platform == "here":
        return connect(path)
    db = bridge.Connection(ROOT / "build" / "platforms" / platform / "host", path)
    db.load_extension(ROOT / "dist" / platform / "crowd")
    return db


@pytest.fixture(scope="module", params=PLATFORMS)
def stored(request, tmp_path_factory):
    """A file of models made on one platform, and what that platform reads from them."""
    path = tmp_path_factory.mktemp("stored") / "models.db"
    db = connect_on(request.param, path)
    simulate(db)
    # Keys of every type, and an integer that needs all 64 bits.
    db.execute("INSERT INTO labels VALUES ('é', x'00ff', 1), (2.5, 9223372036854775807, 1)")
    for name, options in MODELS.items():
        create(db, options, name=name)
    contents = {name: everything(db, name) for name in MODELS}
    db.close()
    return path.read_bytes(), contents


@pytest.mark.parametrize("reader", PLATFORMS)
def test_a_stored_model_opens_elsewhere(stored, reader, tmp_path):
    file, contents = stored
    (tmp_path / "copy.db").write_bytes(file)
    db = connect_on(reader, tmp_path / "copy.db")
    for name in MODELS:
        assert everything(db, name) == contents[name]
        assert value(db, "SELECT crowd_stale(?)", name) == 0
    labels = labels_of(db, "with_gold")
    assert labels_of(db, "crowd_truth('labels', 'model=with_gold')") == labels
    db.execute("INSERT INTO labels VALUES (5000, 1, 1)")
    for name in MODELS:
        assert value(db, "SELECT crowd_stale(?)", name) == 1
        command(db, "update", name)
        assert value(db, f"SELECT votes FROM {name} WHERE item = 5000") == 1


@pytest.mark.parametrize("name", [folder.name for folder in sets_with_gold(DATA)] or ["web"])
def test_the_default_gives_the_same_labels_on_a_public_set(name, tmp_path):
    here = connect(tmp_path / "set.db")
    load_public(here, name)
    query = "SELECT item, label FROM crowd_truth('labels')"
    expected = dict(rows(here, query))
    for target in TARGETS:
        found = dict(rows(connect_on(target, tmp_path / "set.db"), query))
        assert found and found.keys() == expected.keys()
        others = [item for item in found if found[item] != expected[item]]
        print(f"{name} on {target}: {len(others)} of {len(found)} labels differ")
        if others:
            posterior = rows(here, "SELECT item, label, probability FROM crowd_posterior('labels')")
            chance = {(item, label): probability for item, label, probability in posterior}
            gap = max(chance[item, expected[item]] - chance[item, found[item]] for item in others)
            assert gap < NEAR_TIE, target
