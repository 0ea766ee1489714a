"""What the tests and benchmarks of item updates share."""

from collections import Counter

from harness import rows, value

TRIGGERS = """
    CREATE TRIGGER vote_added AFTER INSERT ON {source} BEGIN
      INSERT INTO {model}(command, item) VALUES ('update', new.item);
    END;
    CREATE TRIGGER vote_changed AFTER UPDATE ON {source} BEGIN
      INSERT INTO {model}(command, item) VALUES ('update', old.item), ('update', new.item);
    END;
    CREATE TRIGGER vote_deleted AFTER DELETE ON {source} BEGIN
      INSERT INTO {model}(command, item) VALUES ('update', old.item);
    END"""


def follow(db, model="m", source="labels"):
    """Gives the source the index and the triggers of docs/labelling-loop.md."""
    db.execute(f"CREATE INDEX IF NOT EXISTS {source}_item ON {source}(item)")
    db.executescript(TRIGGERS.format(model=model, source=source))


def update_item(db, item, model="m"):
    db.execute(f"INSERT INTO {model}(command, item) VALUES ('update', ?)", [item])


def shadow_rows(db, model="m"):
    """The set of rows of each shadow table, by its suffix."""
    names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ? || '_*'"
    return {
        name.removeprefix(f"{model}_"): set(rows(db, f"SELECT * FROM {name}"))
        for (name,) in rows(db, names, model)
    }


def assert_counts_are_current(db, options="", model="m", source="labels"):
    """Every count in the model is that of today's votes, and its tables agree with one another."""

    def stored(select):
        return Counter(rows(db, select.format(f"('{model}')")))

    def today(select):
        return Counter(rows(db, select.format("(?, ?)"), source, f"majority, {options}"))

    for select in (
        "SELECT group_key, item, votes, is_gold FROM crowd_truth{}",
        "SELECT group_key, item, label, votes FROM crowd_posterior{} WHERE votes > 0",
        "SELECT group_key, worker, votes FROM crowd_workers{}",
        "SELECT group_key, label, votes FROM crowd_classes{} WHERE votes > 0",
        "SELECT group_key, votes, items, workers FROM crowd_summary{}",
    ):
        assert stored(select) == today(select), select
    assert stored("SELECT group_key, label, items FROM crowd_classes{} WHERE items > 0") == stored(
        "SELECT group_key, label, count(*) FROM crowd_truth{} WHERE label NOT NULL GROUP BY 1, 2"
    )
    ranked = "SELECT fit, id, lookup, votes, is_gold, coalesce(confidence, 0) FROM {} ORDER BY id"
    assert rows(db, ranked.format(f"{model}_sureness")) == rows(db, ranked.format(f"{model}_items"))
    assert value(db, "PRAGMA integrity_check") == "ok"
