"""Fills a new Argilla in FOLDER through its migrations and models, and saves an export."""

import os
import sys
from pathlib import Path

import recipe_answers as answers

FOLDER = Path(sys.argv[1]).resolve()
os.environ.update(
    ARGILLA_HOME_PATH=str(FOLDER),
    HF_HOME=str(FOLDER / "cache"),
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
)


def options(values):
    return [{"value": value, "text": str(value)} for value in values]


QUESTIONS = {
    "mood": {"type": "label_selection", "options": options(["good", "bad"])},
    "topics": {"type": "multi_label_selection", "options": options(answers.CLASSES)},
    "stars": {"type": "rating", "options": [{"value": value} for value in range(1, 6)]},
    "note": {"type": "text", "use_markdown": False},
}


def make_dataset(session, workspace, texts):
    """Every dataset is called reviews, and numbers its records from 0."""
    from argilla_server import models

    dataset = models.Dataset(
        name="reviews",
        status="ready",
        distribution={"strategy": "overlap", "min_submitted": 3},
        workspace=models.Workspace(name=workspace),
        fields=[models.Field(name="text", title="Text", settings={"type": "text"})],
        questions=[
            models.Question(name=name, title=name, settings=settings)
            for name, settings in QUESTIONS.items()
        ],
    )
    records = [
        models.Record(dataset=dataset, external_id=str(item), fields={"text": text})
        for item, text in enumerate(texts)
    ]
    session.add_all([dataset, *records])
    return dataset, records


def respond(session, record, user, status="submitted", **given):
    """The form leaves out a question that has no answer."""
    from argilla_server.models import Response

    values = {name: {"value": value} for name, value in given.items() if value}
    session.add(Response(record=record, user=user, status=status, values=values or None))


def fill():
    from argilla_server.cli.database.migrate import migrate_db
    from argilla_server.contexts.hub import HubDatasetExporter
    from argilla_server.database import SyncSessionLocal
    from argilla_server.models import Suggestion, User
    from datasets import Dataset

    migrate_db("head")
    session = SyncSessionLocal()
    users = [
        User(username=name, first_name="Tester", last_name=name[-1], password_hash="")
        for name in answers.ACCOUNTS
    ]
    session.add_all(users)
    dataset, records = make_dataset(session, "shop", [*answers.TEXTS, "Not finished."])
    for item, account in answers.EVERY_ANSWER:
        mood = answers.mood(item, account)
        given = {
            "mood": mood,
            "topics": answers.topics(item, account),
            "stars": 5 if mood == "good" else 1,
            "note": answers.note(item, account) if item < 2 else None,
        }
        respond(session, records[item], users[account], **given)
    respond(session, records[-1], users[0], "draft", mood="good")
    respond(session, records[-1], users[1], "discarded")
    question = dataset.questions[0]
    session.add(Suggestion(record=records[0], question=question, value="good", agent="v2"))

    _, (unrelated,) = make_dataset(session, "cinema", ["Too long."])
    for user in users:
        respond(session, unrelated, user, mood="bad")
    session.commit()

    # What export_to would upload.
    exported = Dataset.from_list(list(HubDatasetExporter(dataset)._rows_generator()))
    exported.to_json(FOLDER / "reviews.jsonl")
    exported.to_parquet(FOLDER / "reviews.parquet")


fill()
