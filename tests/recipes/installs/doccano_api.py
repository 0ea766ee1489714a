"""A doccano in the folder of the first argument, driven through its REST API in this process."""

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

    def export(self, name, form="JSONL", only_approved=False):
        from data_export.celery_tasks import export_dataset

        shutil.move(export_dataset(self.id, form, only_approved), FOLDER / name)


CLIENTS = make_accounts()
CLASSIFICATION = ("DocumentClassification", "TextClassificationProject")
INTENT = ("IntentDetectionAndSlotFilling", "IntentDetectionAndSlotFillingProject")
