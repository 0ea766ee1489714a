"""Fills a new Label Studio through its REST API, in this process, and saves its exports.

fill_label_studio.py FOLDER                  fills it
fill_label_studio.py FOLDER PREDICTIONS...   imports the consensus, and annotates from it
"""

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


def fill_reviews(clients):
    tags = choices("mood", ["good", "bad"])
    tags += '<Rating name="stars" toName="text"/><TextArea name="note" toName="text"/>'
    project, tasks = make_project(clients[0], "Reviews", TEXT + tags, TASKS)
    for item, account in answers.EVERY_ANSWER:
        mood = answers.mood(item, account)
        result = [
            *ticks("mood", mood),
            entry("stars", "rating", {"rating": 5 if mood == "good" else 1}),
        ]
        if item < 2:
            result.append(entry("note", "textarea", {"text": [answers.note(item, account)]}))
        annotate(clients[account], tasks[item], *result)
    annotate(clients[0], tasks[1], *ticks("mood", "bad"), ground_truth=True)
    annotate(clients[1], tasks[2], was_cancelled=True)
    post(clients[2], f"tasks/{tasks[3]}/drafts", {"result": ticks("mood", "good")})
    model = {"task": tasks[0], "model_version": "v2", "result": ticks("mood", "good")}
    post(clients[0], "predictions/", model)
    export(clients[0], project, "reviews.json", "JSON")
    export(clients[0], project, "reviews_min.json", "JSON_MIN")
    export(clients[0], project, "reviews.csv", "CSV")


def fill_topics(clients):
    tags = choices("topics", answers.CLASSES, 'choice="multiple"')
    project, tasks = make_project(clients[0], "Topics", TEXT + tags, TASKS)
    for item, account in answers.EVERY_ANSWER:
        annotate(clients[account], tasks[item], *ticks("topics", *answers.topics(item, account)))
    annotate(clients[0], tasks[3], *ticks("topics", *answers.TOPICS[3]), ground_truth=True)
    export(clients[0], project, "topics.json", "JSON")
    export(clients[0], project, "topics_min.json", "JSON_MIN")
    export(clients[0], project, "topics.csv", "CSV")


def fill_lone_box(clients):
    """One account ticks the first task's box, and two tick the second's."""
    tags = TEXT + choices("flag", ["spam"])
    _, tasks = make_project(clients[0], "Spam", tags, TASKS[:2])
    for item, task in enumerate(tasks):
        for account, client in enumerate(clients):
            annotate(client, task, *(ticks("flag", "spam") if account <= item else []))


def fill_pages(clients):
    tags = '<Image name="pages" valueList="$pages"/>'
    tags += choices("kind", ["cover", "table"], 'perItem="true"', to="pages")
    pages = ["https://example.org/1.png", "https://example.org/2.png"]
    project, (task,) = make_project(clients[0], "Pages", tags, [{"pages": pages}])
    for client in clients:
        cover = ticks("kind", "cover", to="pages", item_index=0)
        annotate(client, task, *cover, *ticks("kind", "table", to="pages", item_index=1))
    export(clients[0], project, "pages.json", "JSON")
    export(clients[0], project, "pages_min.json", "JSON_MIN")


def fill_other_kinds(clients):
    tree = '<Choice value="animal"><Choice value="cat"/><Choice value="dog"/></Choice>'
    tags = f"""{TEXT}<Text name="other" value="$other"/>
        <Taxonomy name="species" toName="text">{tree}</Taxonomy>
        <Choices name="nested" toName="text" allowNested="true">{tree}</Choices>
        <Pairwise name="better" toName="text,other"/><Number name="age" toName="text"/>
        <Labels name="names" toName="text"><Label value="pet"/></Labels>
        {choices("sure", ["yes", "no"], 'perRegion="true"')}"""
    data = [{"text": "Tom purrs.", "other": "Rex barks."}]
    project, (task,) = make_project(clients[0], "Pets", tags, data)
    span = {"start": 0, "end": 3, "text": "Tom"}
    for client, pet in zip(clients, ["cat", "cat", "dog"], strict=True):
        result = [
            entry("species", "taxonomy", {"taxonomy": [["animal", pet]]}),
            *ticks("nested", ["animal", pet]),
            entry("better", "pairwise", {"selected": "left"}),
            entry("age", "number", {"number": 3}),
            entry("names", "labels", {**span, "labels": ["pet"]}, id="r1"),
            entry("sure", "choices", {**span, "choices": ["yes"]}, id="r1"),
        ]
        annotate(client, task, *result)
    export(clients[0], project, "pets.json", "JSON")
    export(clients[0], project, "pets_min.json", "JSON_MIN")


def import_consensus(files):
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
    export(client, first.project_id, "reviews_after_import.json", "JSON")


start()
if sys.argv[2:]:
    import_consensus(sys.argv[2:])
else:
    accounts = make_accounts()
    for fill in (fill_reviews, fill_topics, fill_lone_box, fill_pages, fill_other_kinds):
        fill(accounts)
