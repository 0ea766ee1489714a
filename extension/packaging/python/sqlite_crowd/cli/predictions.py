"""--predictions: the consensus in the form that Label Studio imports."""

from __future__ import annotations

import functools
from pathlib import Path

import sqlite_crowd

from . import recipes
from .errors import UsageError
from .outputs import Output
from .results import Results
from .sources import Sources


def check_request(tool: str | None, name: str) -> None:
    if not recipes.recipe_name(tool or "").startswith("label_studio"):
        raise UsageError(
            "--predictions is for Label Studio; pass --from label_studio, or use --out"
        )
    if Path(name).suffix.lower() != ".json":
        raise UsageError(f"the predictions are JSON; end the name {name} in .json")


def prediction_outputs(sources: Sources, name: str) -> list[Output]:
    """Label Studio imports into one project at a time, so several get a file each."""
    db, options = sources.db, sources.options
    if options.text("by") != "problem" or options.given("item") or options.given("label"):
        raise UsageError(
            "--predictions answers each task's questions; leave out by=, item= and label="
        )
    if options.kind == "comparisons":
        raise UsageError("a ranking answers no task, so it has no --predictions; use --out")
    questions = "label_studio_source_classes"
    if options.kind != "classes":
        questions = f"(SELECT * FROM label_studio_kinds_answers WHERE kind = '{options.kind}')"
    if db.value(f"SELECT count(*) FROM {questions} WHERE to_name IS NULL"):
        raise sources.file.error(
            "does not say what each question is about, which --predictions needs; "
            "pass Label Studio's database or its full JSON export"
        )
    projects = [id_ for (id_,) in db.rows(f"SELECT DISTINCT project FROM {questions}")]
    path = Path(name)
    return [
        Output(
            path.with_name(f"{path.stem}-{int(id_ or 0)}{path.suffix}") if projects[1:] else path,
            "the predictions",
            functools.partial(_write, id_),
        )
        for id_ in projects
    ]


def _write(project: int | None, results: Results, path: Path) -> list[str]:
    db = results.db
    if not db.columns("label_studio_truth"):
        db.execute(sqlite_crowd.recipe("label_studio_import"))
        keep = "CREATE TEMP TABLE label_studio_truth AS"
        if not results.has_classes:
            db.execute(sqlite_crowd.recipe("label_studio_kinds_import"))
            keep = f"INSERT INTO label_studio_truth_{results.options.kind}"
        relation = results.kind.relation
        options = results.options.taken_by(relation)
        db.execute(f"{keep} SELECT * FROM {relation}(?, ?)", results.votes, options)
        recipes.store(db, "label_studio_import")
    found = db.rows("SELECT predictions FROM label_studio_import WHERE project IS ?", project)
    path.write_bytes("".join([text for (text,) in found] or ["[]"]).encode())
    return [f"send them with POST /api/projects/{project or 'ID'}/import/predictions"]
