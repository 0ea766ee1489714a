"""sqlite_crowd.dask on a cluster of processes, against the extension on one machine."""

import os
import threading
import time

import pytest
import stated_crowds
from cluster import crowd_dask, local_cluster
from harness import DATA, load_public, make_table, package, records, rows, sets_with_gold
from stored import simulate

SETS = [folder.name for folder in sets_with_gold(DATA)] or ["rte"]


@pytest.fixture(scope="module")
def client():
    with local_cluster() as started:
        yield started


def frame_of(db, partitions=3):
    """The rows are shuffled, so that every item starts in several partitions."""
    frame = package("pandas").read_sql("SELECT * FROM labels", db).sample(frac=1, random_state=1)
    return package("dask.dataframe").from_pandas(frame, npartitions=partitions, sort=False)


def by_key(frame, key="item"):
    computed = frame.compute()
    plain = computed.astype(object).where(computed.notna(), None)
    assert plain[key].is_unique
    return {row[key]: row for row in plain.to_dict("records")}


def assert_equal(db, found, relation, options):
    expected = records(db, f"SELECT * FROM {relation}('labels', ?)", options)
    assert len(found) == len(expected)
    for row in expected:
        own = found[next(iter(row.values()))]
        assert list(own) == list(row)
        own["runner_up"] = row["runner_up"] = None  # Far behind, it is a matter of rounding.
        assert own == pytest.approx(row, abs=1e-7)


@pytest.mark.parametrize("name", SETS)
def test_dawid_skene_gives_one_machines_result(client, db, name):
    load_public(db, name)
    options = "dawid_skene, max_iter=12"
    assert_equal(db, by_key(crowd_dask().truth(frame_of(db), options)), "crowd_truth", options)


def test_it_stops_in_the_same_round_and_keeps_the_reading_rules(client, db):
    simulate(db, "items=300, workers=12, seed=1")
    votes = [
        (f"i{item}", f"w{worker}", "xyz"[label], "x" if item % 40 == 0 else None, 0)
        for item, worker, label in rows(db, "SELECT * FROM labels WHERE item > 20 OR worker < 4")
    ]
    odd = [("i1", "w1", "rare"), ("i999", "w1", None), ("i30", None, "x"), ("i31", "w2", "?")]
    make_table(db, "labels", "task, judge, answer, known, x", votes + [(*v, None, 0) for v in odd])
    options = "dawid_skene, tol=1e-4, gold_column=known, missing=[?]"
    assert_equal(db, by_key(crowd_dask().truth(frame_of(db, 9), options)), "crowd_truth", options)


@pytest.mark.parametrize("options", ["", "majority", "crowdsvm"])
def test_a_table_within_the_sample_gives_one_machines_result(client, db, options):
    simulate(db, "items=400, workers=10, spammers=2, clones=2, seed=1")
    for name, key in ("truth", "item"), ("workers", "worker"):
        found = by_key(getattr(crowd_dask(), name)(frame_of(db), options), key)
        assert_equal(db, found, f"crowd_{name}", options)


def test_auto_on_a_sample_agrees_with_a_fit_of_all(client, db):
    simulate(db, "items=100000, workers=50, spammers=0.1, classes=4, seed=1")
    db.execute("INSERT INTO labels SELECT item, -item, label FROM labels GROUP BY item LIMIT 30")
    found = by_key(crowd_dask().truth(frame_of(db), sample=250_000))
    expected = rows(db, "SELECT item, label FROM crowd_truth('labels')")
    assert (
        0.99 <= sum(found[item]["label"] == label for item, label in expected) / len(expected) < 1
    )

    workers = by_key(crowd_dask().workers(frame_of(db), sample=250_000), "worker")
    counts = dict(rows(db, "SELECT worker, count(*) FROM labels GROUP BY 1"))
    assert {name: row["votes"] for name, row in workers.items()} == counts
    for name, accuracy in rows(db, "SELECT worker, accuracy FROM crowd_workers('labels')"):
        if name > 0:
            assert workers[name]["accuracy"] == pytest.approx(accuracy, abs=0.06)
    outside = [row for row in workers.values() if row["accuracy"] is None]
    assert outside and all(row["flag"] == "new" and row["worker"] < 0 for row in outside)


def test_empty_frames_and_partitions(client, db):
    for votes in [], [(1, "a", "x")], [(1, "a", "x"), (2, "a", "y")]:
        make_table(db, "labels", "item, worker, label", votes)
        for options in "", "dawid_skene":
            found = by_key(crowd_dask().truth(frame_of(db).repartition(npartitions=4), options))
            assert_equal(db, found, "crowd_truth", options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("by=part", "a call for each group"),
        ("gold=checked", "gold_column"),
        ("layout=wide", "a row per vote"),
        ("label=nowhere", "no column"),
        ("", "case="),
    ],
)
def test_errors_name_their_cure(client, db, options, message):
    make_table(db, "labels", "item, worker, label", [(1, "a", "Yes"), (2, "a", "yes")])
    with pytest.raises(Exception, match=message):
        crowd_dask().truth(frame_of(db), options)


def test_killing_a_worker_changes_nothing(client, db):
    simulate(db, "items=5000, workers=30, seed=1")
    options = "dawid_skene, max_iter=25, tol=0"
    before = client.run(os.getpid)
    killed = []

    def kill_during_the_rounds():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            held = client.has_what()
            if any(str(key).startswith("count-") for keys in held.values() for key in keys):
                killed.append(before[max(held, key=lambda address: len(held[address]))])
                os.kill(killed[0], 9)

    killer = threading.Thread(target=kill_during_the_rounds)
    killer.start()
    found = by_key(crowd_dask().truth(frame_of(db, 6), options))
    killer.join()
    assert killed and killed[0] not in client.run(os.getpid).values()
    assert_equal(db, found, "crowd_truth", options)


@pytest.mark.parametrize(
    ("dtype", "options"), [("int64", ""), ("bool", ""), ("bool", "classes=[False, True]")]
)
@pytest.mark.parametrize("is_category", [False, True])
def test_labels_keep_their_type(client, db, dtype, options, is_category):
    votes = [(item, who, item % 2) for item in range(20) for who in "abc"]
    make_table(db, "labels", "item, worker, label", votes)
    frame = frame_of(db).astype({"label": dtype})
    found = by_key(
        crowd_dask().truth(frame.categorize(["label"]) if is_category else frame, options)
    )
    assert {item: row["label"] for item, row in found.items()} == {i: i % 2 for i in range(20)}


def test_stated_probabilities(client, db):
    stated_crowds.simulate(db, stated_crowds.Design(items=300), 1)
    found = by_key(crowd_dask().truth(frame_of(db), "probability=p"))
    assert_equal(db, found, "crowd_truth", "probability=p")


def test_a_class_too_rare_for_the_sample_is_still_found(client, db):
    labels = {item: "rare" if item < 3 else "xy"[item % 2] for item in range(3000)}
    votes = [(item, who, label) for item, label in labels.items() for who in "abc"]
    make_table(db, "labels", "item, worker, label", votes)
    found = by_key(crowd_dask().truth(frame_of(db), sample=300))
    assert {item: row["label"] for item, row in found.items()} == labels
