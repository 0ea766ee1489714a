"""A Label Studio in the first argument's folder, driven through its REST API in this process."""

import json
import os
import sys
from pathlib import Path

import recipe_answers as answers

FOLDER = Path(sys.argv[1]).resolve()
os.environ.update(
    LABEL_STUDIO_BASE_DATA_DIR=str(FOLDER),
    COLLECT_ANALYTICS="0",
    LATEST_VERSION_CHECK="0",
    SENTRY_DSN="",
    FRONTEND_SENTRY_DSN="",
    DJANGO_SETTINGS_MODULE="label_studio.core.settings.label_studio",
)


def start():
    import django
    import label_studio

    sys.path.insert(0, str(Path(label_studio.__file__).parent))
    django.setup()


def client_of(user):
    from rest_framework.test import APIClient

    client = APIClient()
    client.force_authenticate(user)
    return client


def make_accounts():
    from django.core.management import call_command
    from organizations.models import Organization
    from users.models import User

    call_command("migrate", verbosity=0)
    users = [User.objects.create_user(email=f"{name}@example.org") for name in answers.ACCOUNTS]
    team = Organization.create_organization(created_by=users[0], title="Tests")
    for number, user in enumerate(users, 1):
        team.add_user(user)
        user.active_organization = team
        if number < len(users):  # The last gives no name.
            user.first_name, user.last_name = "Tester", str(number)
        user.save()
    return [client_of(user) for user in users]


def post(client, path, body):
    response = client.post(f"/api/{path}", body, format="json")
    assert response.status_code in (200, 201), (path, response.content)
    return response.json()


def make_project(client, title, tags, tasks):
    settings = {"title": title, "label_config": f"<View>{tags}</View>", "maximum_annotations": 3}
    project = post(client, "projects/", settings)["id"]
    return project, post(client, f"projects/{project}/import?return_task_ids=1", tasks)["task_ids"]


def annotate(client, task, *result, **flags):
    post(client, f"tasks/{task}/annotations/", {"result": result, **flags})


def entry(name, kind, value, to="text", **more):
    return {"from_name": name, "to_name": to, "type": kind, "value": value, **more}


def ticks(name, *classes, **more):
    """The editor writes no entry for a question with nothing ticked."""
    return [entry(name, "choices", {"choices": classes}, **more)] if classes else []


def choices(name, classes, more="", to="text"):
    options = "".join(f'<Choice value="{option}"/>' for option in classes)
    return f'<Choices name="{name}" toName="{to}" {more}>{options}</Choices>'


def export(client, project, name, form):
    response = client.get(f"/api/projects/{project}/export", {"exportType": form})
    assert response.status_code == 200, response.content
    (FOLDER / name).write_bytes(b"".join(response))


TEXT = '<Text name="text" value="$text"/>'
TASKS = [{"text": text} for text in answers.TEXTS]


def import_consensus(files, export_name):
    """Also annotates the first task from its prediction, and exports that project."""
    from tasks.models import Prediction, Task
    from users.models import User

    client = client_of(User.objects.order_by("id").first())
    for file in files:
        sent = json.loads(Path(file).read_text())
        project = Task.objects.get(id=sent[0]["task"]).project_id
        assert post(client, f"projects/{project}/import/predictions", sent)["created"] == len(sent)
        held = client.get("/api/predictions/", {"project": project}).json()
        for prediction in sent:
            assert any(prediction.items() <= stored.items() for stored in held), prediction
        print(f"Label Studio imported {len(sent)} predictions into project {project}")
    first = Prediction.objects.filter(model_version="sqlite-crowd").order_by("task_id").first()
    action = f"dm/actions?id=predictions_to_annotations&project={first.project_id}"
    chosen = {"all": False, "included": [first.task_id]}
    post(client, action, {"selectedItems": chosen, "model_version": "sqlite-crowd"})
    export(client, first.project_id, export_name, "JSON")


def run(fills, export_after_import):
    start()
    if sys.argv[2:]:
        import_consensus(sys.argv[2:], export_after_import)
    else:
        accounts = make_accounts()
        for fill in fills:
            fill(accounts)
