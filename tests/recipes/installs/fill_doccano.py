"""Fills a new doccano in FOLDER through its REST API, in this process, and saves its exports."""

import os
import shutil
import sys
from pathlib import Path

import recipe_answers as answers

FOLDER = Path(sys.argv[1]).resolve()
os.environ["DOCCANO_HOME"] = str(FOLDER)


def make_accounts():
    import backend.cli  # noqa: F401  It chooses the settings.
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    call_command("create_roles")

    from django.contrib.auth.models import User
    from rest_framework.test import APIClient

    clients = [APIClient() for _ in answers.ACCOUNTS]
    for name, client in zip(answers.ACCOUNTS, clients, strict=True):
        client.force_authenticate(User.objects.create_superuser(name))
    return clients


class Project:
    def __init__(self, name, kind, resource, classes, **settings):
        from roles.models import Role

        settings.update(name=name, description=name, project_type=kind, resourcetype=resource)
        self.path = "/v1/projects"
        self.id = self.post(0, "", **settings)
        self.path += f"/{self.id}"
        role = Role.objects.get(name="annotator").id
        for account in range(1, len(answers.ACCOUNTS)):
            self.post(0, "/members", user=account + 1, role=role)
        self.classes = {text: self.post(0, "/category-types", text=text) for text in classes}
        self.examples = [self.post(0, "/examples", text=text) for text in answers.TEXTS]

    def post(self, account, path, **body):
        response = CLIENTS[account].post(self.path + path, body, format="json")
        assert response.status_code == 201, (path, response.content)
        return response.json()["id"]

    def answer(self, item, account, classes):
        example = f"/examples/{self.examples[item]}"
        for text in classes:
            self.post(account, f"{example}/categories", label=self.classes[text])
        self.post(account, f"{example}/states")

    def mark_spans(self):
        label = self.post(0, "/span-types", text="WORD")
        for account in range(len(answers.ACCOUNTS)):
            path = f"/examples/{self.examples[0]}/spans"
            self.post(account, path, label=label, start_offset=0, end_offset=7)

    def export(self, name, form="JSONL"):
        from data_export.celery_tasks import export_dataset

        shutil.move(export_dataset(self.id, form), FOLDER / name)


CLIENTS = make_accounts()
CLASSIFICATION = ("DocumentClassification", "TextClassificationProject")
INTENT = ("IntentDetectionAndSlotFilling", "IntentDetectionAndSlotFillingProject")
reviews = Project("Reviews", *CLASSIFICATION, ["good", "bad"], single_class_classification=True)
topics = Project("Topics", *CLASSIFICATION, answers.CLASSES)
intents = Project("Intents", *INTENT, ["good", "bad"])
spans = Project("Spans", "SequenceLabeling", "SequenceLabelingProject", [])
texts = Project("Texts", "Seq2seq", "Seq2seqProject", [])
for item, account in answers.EVERY_ANSWER:
    reviews.answer(item, account, [answers.mood(item, account)])
    intents.answer(item, account, [answers.mood(item, account)])
    topics.answer(item, account, answers.topics(item, account))
    if item < 2:
        path = f"/examples/{texts.examples[item]}/texts"
        texts.post(account, path, text=answers.note(item, account))
intents.mark_spans()
spans.mark_spans()
spans.answer(0, 0, [])

reviews.export("reviews.zip")
reviews.export("reviews_json.zip", "JSON")
topics.export("topics.zip")
topics.export("topics_csv.zip", "CSV")
intents.export("intents.zip")
spans.export("spans.zip")
texts.export("texts.zip")
