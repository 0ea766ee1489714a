"""crowd_model's command 'update'."""

import pytest
from harness import records, rows, value
from stored import (
    FITS_AFRESH,
    LARGE,
    METHODS,
    NEW_VOTES,
    RESTARTS,
    STORED,
    agreement,
    assert_equals_a_fit,
    command,
    copy_items,
    create,
    labels_of,
    last_update,
    refused,
    relation,
    simulate,
    simulate_for,
    stored_block,
)


@pytest.mark.parametrize("method", METHODS)
def test_update_follows_the_source_and_stays_near_a_refresh(db, method):
    options = simulate_for(db, method, items=300 if method in FITS_AFRESH else LARGE)
    create(db, options)
    db.execute(NEW_VOTES.replace("1000", "100000").replace("< 8", "< 80"))
    db.execute("DELETE FROM labels WHERE item = 51")
    db.execute("UPDATE labels SET label = (SELECT min(label) FROM labels) WHERE item = 52")
    command(db, "update")
    assert value(db, "SELECT crowd_stale('m')") == 0
    assert last_update(db) == ("afresh" if method in FITS_AFRESH else "resumed")
    fresh = "crowd_truth('labels', ?)"
    updated, refreshed = labels_of(db, "m"), labels_of(db, fresh, options)
    assert agreement(updated, refreshed) >= 0.97
    truth = labels_of(db, "truth WHERE item NOT IN (51, 52)")
    right = [sum(labels[item] == truth[item] for item in truth) for labels in (updated, refreshed)]
    assert right[0] >= right[1] - 0.03 * len(truth)
    counts = "SELECT item, votes FROM {} ORDER BY item"
    assert rows(db, counts.format("m")) == rows(db, counts.format(fresh), options)
    assert value(
        db,
        """SELECT min(probability = confidence AND p.votes = agreeing) AND count(*) = ?
           FROM m JOIN crowd_posterior('m') p USING (item, label)""",
        len(labels_of(db, "m")),
    )


# What these save is the choice of their options.
@pytest.mark.parametrize("method", sorted(set(METHODS) - RESTARTS - {"mlmm"}))
def test_update_saves_rounds_or_fits_afresh(db, method):
    options = simulate_for(db, method, items=1000 if method in FITS_AFRESH else LARGE)
    create(db, options)
    copy_items(db, 60)
    rounds = "SELECT iterations FROM crowd_summary('m')"
    cold = value(db, rounds)
    command(db, "update")
    if method in FITS_AFRESH:
        assert labels_of(db, "m") == labels_of(db, "crowd_truth('labels', ?)", options)
    else:
        assert last_update(db) == "resumed"
        assert value(db, rounds) < cold


@pytest.mark.parametrize(
    ("options", "chosen"), [("mlmm", "lambda"), ("crowdsvm, tune=likelihood", "c")]
)
def test_update_keeps_what_the_fit_chose(db, options, chosen):
    """tests/contract shows that it does so even where a fresh fit would choose otherwise."""
    simulate(db, f"items={LARGE}, workers=12, classes=3, spammers=5, seed=2")
    create(db, f"method={options}")
    choice = f"SELECT options ->> '{chosen}' FROM crowd_summary('m')"
    first = value(db, choice)
    db.execute("DELETE FROM labels WHERE item <= 400")
    command(db, "update")
    assert last_update(db) == "resumed"
    assert first is not None and value(db, choice) == first


def test_update_writes_only_the_rows_that_moved(db):
    simulate(db, "items=3000, workers=10, classes=2, seed=2")
    create(db, "method=dawid_skene, tol=1e-9")
    db.executescript(
        """CREATE TEMP TABLE written(item);
           CREATE TEMP TRIGGER watch AFTER INSERT ON m_items
           BEGIN INSERT INTO written VALUES (new.item); END;
           CREATE TEMP TRIGGER watch_old AFTER UPDATE ON m_items
           BEGIN INSERT INTO written VALUES (new.item); END;
           CREATE TEMP TABLE before AS SELECT * FROM m"""
    )
    changes = db.total_changes
    command(db, "update")
    assert db.total_changes - changes == 1  # The command itself.

    db.execute(NEW_VOTES.replace("1000", "10000"))
    command(db, "update")
    moved = """SELECT item FROM crowd_truth('labels', 'method=dawid_skene, tol=1e-9') now
               LEFT JOIN before USING (item)
               WHERE before.label IS NOT now.label OR abs(before.confidence - now.confidence) > ?"""
    written = set(rows(db, "SELECT item FROM written"))
    assert set(rows(db, moved, 0.0011)) <= written <= set(rows(db, moved, 0.0009))
    assert 7 <= len(written) < 1000


def test_update_refits_only_the_groups_that_changed(db):
    simulate(db)
    db.execute("ALTER TABLE labels ADD project")
    db.execute("UPDATE labels SET project = nullif(item % 5, 4)")
    create(db, "by=project, method=majority")
    db.executescript(
        """CREATE TEMP TABLE written(key);
           CREATE TEMP TRIGGER watch AFTER INSERT ON m_fits
           BEGIN INSERT INTO written VALUES (new.group_key); END;
           DELETE FROM labels WHERE project = 0 OR item = 1;
           INSERT INTO labels VALUES (2, 99, 'a new class', 2), (1, 1, 1, 'a new group')"""
    )
    command(db, "update")
    assert rows(db, "SELECT key FROM written ORDER BY 1") == [(1,), (2,), ("a new group",)]
    for name in set(STORED) - {"crowd_summary"}:
        direct = relation(db, name, "labels", "by=project, method=majority")
        assert sorted(relation(db, name, "m"), key=repr) == sorted(direct, key=repr)
    assert value(db, "SELECT crowd_stale('m')") == 0


@pytest.mark.release_build
@pytest.mark.parametrize("method", ["one_coin", "wawa"])
def test_update_of_a_large_source_assesses_the_workers_whose_votes_changed(db, method):
    simulate(db, "items=60000, workers=100, classes=3, votes_per_item=4, seed=5")
    db.execute("DELETE FROM checked WHERE item > 2000")
    options = f"method={method}, gold=checked"
    create(db, options)
    before = {row["worker"]: row for row in records(db, "SELECT * FROM crowd_workers('m')")}
    db.executescript(
        """UPDATE labels SET label = (item / 2) % 3 WHERE worker = 7;
           INSERT INTO labels SELECT item, 'new', label FROM truth WHERE item % 200 = 1;
           DELETE FROM checked WHERE item > 1900"""
    )
    command(db, "update")
    after = records(db, "SELECT * FROM crowd_workers('m')")
    fresh = records(db, "SELECT * FROM crowd_workers('labels', ?)", options)
    weights = stored_block(db, "weight")
    for found, wanted in zip(after, fresh, strict=True):
        for exact in "worker", "votes", "gold_votes", "gold_accuracy", "flag":
            assert found[exact] == wanted[exact]
        assert found["weight"] == pytest.approx(weights[found["worker"]], rel=1e-12)
        assert wanted["accuracy_low"] <= found["accuracy"] <= wanted["accuracy_high"]
        kept = found["accuracy"] == before.get(found["worker"], {}).get("accuracy")
        assert kept == (found["worker"] not in (7, "new"))

    # Small changes add up: none of these alone makes the other workers due.
    for step in range(3):
        db.execute("DELETE FROM labels WHERE item % 25 = ?", [step + 2])
        command(db, "update")
    assert (
        value(db, "SELECT count(*) FROM m_workers WHERE accuracy = ?", before[1]["accuracy"]) == 0
    )


def test_update_refreshes_parameters_of_another_version(db):
    simulate_for(db, "crowdsvm", items=LARGE)
    create(db, "method=crowdsvm")
    db.execute("UPDATE m_fits SET method_version = 99")
    refused(db, "SELECT * FROM crowd_truth('labels', 'model=m')", "version 99.*'refresh'")
    copy_items(db, 7)
    command(db, "update")
    assert_equals_a_fit(db, "method=crowdsvm")


def test_online_crowdsvm_counts_each_vote_once_however_it_arrives(db):
    simulate(db, "items=12000, workers=150, classes=3, spammers=50, seed=3")
    db.execute("ALTER TABLE labels RENAME TO waiting")
    db.execute("CREATE TABLE labels AS SELECT * FROM waiting WHERE item >= 150")
    create(db, "method=online_crowdsvm, batch_size=20")
    for change in [
        *(
            f"INSERT INTO labels SELECT * FROM waiting WHERE item < 150 AND rowid % 3 = {part}"
            for part in range(3)
        ),
        "UPDATE labels SET label = t.label FROM truth t WHERE t.item = labels.item AND t.item < 99",
        "DELETE FROM labels WHERE item % 110 = 0",
        "DELETE FROM labels WHERE worker = 2",
    ]:
        db.execute(change)
        command(db, "update")
        assert last_update(db) == "resumed"
        assert stored_block(db, "counted") == dict(
            rows(db, "SELECT worker, count(*) FROM labels GROUP BY 1")
        )

    def accuracy(source):
        return value(db, f"SELECT avg(s.label = t.label) FROM {source} s JOIN truth t USING (item)")

    assert accuracy("m") > accuracy("crowd_truth('labels', 'majority')") + 0.03
    assert accuracy("m") > accuracy("crowd_truth('labels', 'crowdsvm')") - 0.02


def test_online_crowdsvm_learns_from_the_new_items_only(db):
    simulate_for(db, "online_crowdsvm", items=LARGE)
    create(db, "method=online_crowdsvm")
    weights = "SELECT worker, weight FROM crowd_workers('m')"
    before = dict(rows(db, weights))
    db.execute("INSERT INTO labels VALUES (0, 1, 1), (0, 2, 2), (0, 'new', 1)")
    command(db, "update")
    after = dict(rows(db, weights))
    assert {worker for worker in after if after[worker] != before.get(worker)} <= {1, 2, "new"}
    assert after["new"] != 0
    assert last_update(db) == "resumed"
