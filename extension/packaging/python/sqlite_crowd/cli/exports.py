"""Loads each tool's export into the tables that its recipe reads."""

from __future__ import annotations

import csv
import io
import json
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from .database import Record, create_table, quote_name
from .files import InputFile
from .formats import read_json_lines
from .sources import Sources

_FORMS = "Answer.taskAnswers"
_TASK_ID = "ASSIGNMENT:task_id"


def document(sources: Sources, table: str) -> None:
    create_table(sources.db.connection, table, ["content"], [[sources.file.text()]])


def rows(sources: Sources, table: str) -> None:
    sources.load_votes(table, spread_objects=False)


def label_studio(sources: Sources, table: str) -> None:
    if sources.file.format == "json":
        document(sources, table)
    else:  # The CSV export has the rows of JSON-MIN.
        _store_as_json(sources, table, _records(sources))


def argilla(sources: Sources, table: str) -> None:
    records = _records(sources)
    for record in records:
        for key in record:
            if ".responses" in key:
                record[key] = _parsed(record[key])
        # The client's to_json nests what the flat export spreads.
        record.update(_members(record.pop("fields", None)))
        for question, responses in _members(record.pop("responses", None)).items():
            for ending, key in (("", "value"), (".users", "user_id"), (".status", "status")):
                record[f"{question}.responses{ending}"] = [given.get(key) for given in responses]
        for key in ("metadata", "suggestions", "vectors"):
            record.pop(key, None)
    _store_as_json(sources, table, records)


def doccano(sources: Sources, table: str) -> None:
    """The zip file, its folder, or one user's file."""
    file = sources.file
    if file.path.is_dir():
        members = [(path.name, path.read_bytes()) for path in _files(file.path, "*.*")]
    elif file.path.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(io.BytesIO(file.data())) as archive:
                members = [(name, archive.read(name)) for name in archive.namelist()]
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise file.error(f"cannot be unpacked ({error}); download it again") from None
    else:
        members = [(file.name, file.data())]
    contents = []
    for name, data in members:
        path = PurePosixPath(name)
        if path.name.startswith(".") or path.suffix.lower() not in (".jsonl", ".json", ".csv"):
            continue
        text = data.decode("utf-8-sig")
        if path.suffix.lower() == ".csv":
            path, text = path.with_suffix(".json"), _doccano_csv_as_json(text, sources.options.kind)
        contents.append((str(path), text))
    create_table(sources.db.connection, table, ["name", "content"], contents)


def _doccano_csv_as_json(text: str, kind: str) -> str:
    csv.field_size_limit(2**31 - 1)
    examples: list[Record] = list(csv.DictReader(io.StringIO(text, newline="")))
    for example in examples:
        if str(example.get("id")).isdecimal():
            example["id"] = int(example["id"])
        label = example.get("label") or ""
        example["label"] = list(filter(None, [label] if kind == "text" else label.split("#")))
    return json.dumps(examples)


def prodigy(sources: Sources, _: str) -> None:
    """A file that db-out wrote, or a folder of them. Each is a dataset."""
    files = [sources.file]
    if sources.file.path.is_dir():
        paths = _files(sources.file.path, "*.jsonl")
        files = [InputFile(str(path), sources.options) for path in paths]
    tasks = []
    for dataset, file in enumerate(files):
        for task in read_json_lines(file):
            if not isinstance(task, dict) or "_input_hash" not in task:
                raise file.error("has a line with no _input_hash; export it with prodigy db-out")
            tasks.append((dataset, task))
    datasets = [(at, Path(file.name).stem, 0) for at, file in enumerate(files)]
    examples = [(at, task["_input_hash"], json.dumps(task)) for at, (_, task) in enumerate(tasks)]
    links = [(at, dataset) for at, (dataset, _) in enumerate(tasks)]
    connection = sources.db.connection
    create_table(connection, "dataset", ["id", "name", "session"], datasets)
    create_table(connection, "example", ["id", "input_hash", "content"], examples)
    create_table(connection, "link", ["example_id", "dataset_id"], links)


def mturk(sources: Sources, table: str) -> None:
    """Gathers a column per answer into the one form that other batches have."""
    records = _records(sources)
    if _FORMS not in records[0] and not sources.options.given("label"):
        forms: list[Record] = [{} for _ in records]
        for column in [name for name in records[0] if name.startswith("Answer.")]:
            _add_field(forms, column[len("Answer.") :], [record[column] for record in records])
        for record, form in zip(records, forms):
            record[_FORMS] = json.dumps([form])
    _store(sources, table, records)


def _add_field(forms: list[Record], name: str, cells: list[Any]) -> None:
    field, _, key = name.rpartition(".")
    given = {str(cell).lower() for cell in cells if cell is not None}
    is_button = bool(field) and given <= {"true", "false"}
    # A plain checkbox leaves its cell empty unless it is ticked.
    is_checkbox = not field and len(given) == 1 and None in cells and " " not in min(given)
    for form, cell in zip(forms, cells):
        if is_checkbox:
            form[name] = cell is not None
        elif cell is None:
            continue
        elif is_button:
            form.setdefault(field, {})[key] = cell.lower() == "true"
        else:
            answer = _parsed(cell)
            ticks = answer.split("|") if isinstance(answer, str) else answer
            form[field if field and key in ("label", "labels") else name] = ticks


def toloka(sources: Sources, table: str) -> None:
    """Without a task id, the inputs are the item."""
    records = _records(sources)
    for record in records:
        inputs = [value for name, value in record.items() if name.startswith("INPUT:")]
        if inputs and _TASK_ID not in record:
            several = json.dumps(inputs, ensure_ascii=False)
            record[_TASK_ID] = inputs[0] if len(inputs) == 1 else several
    _store(sources, table, records)


def _records(sources: Sources) -> list[Record]:
    """The file's rows, in any format. A list or an object is JSON text."""
    table = quote_name(sources.load_votes(spread_objects=False))
    records = sources.db.records(f"SELECT * FROM {table}")
    sources.db.execute(f"DROP TABLE IF EXISTS temp.{table}")
    if not records:
        raise sources.file.error("has no rows below its header; export it again")
    return records


def _store(sources: Sources, table: str, records: list[Record]) -> None:
    values = (list(record.values()) for record in records)
    create_table(sources.db.connection, table, list(records[0]), values)


def _store_as_json(sources: Sources, table: str, records: list[Record]) -> None:
    content = json.dumps(records, default=bytes.hex)
    create_table(sources.db.connection, table, ["content"], [[content]])


def _parsed(cell: Any) -> Any:
    """The list or object that a cell spells, or else the cell."""
    try:
        return json.loads(cell) if str(cell).startswith(("[", "{")) else cell
    except json.JSONDecodeError:
        return cell


def _members(cell: Any) -> Record:
    parsed = _parsed(cell)
    return parsed if isinstance(parsed, dict) else {}


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(p for p in folder.glob(pattern) if p.is_file() and not p.name.startswith("."))
