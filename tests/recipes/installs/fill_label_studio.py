"""Fills a new Label Studio through its REST API, in this process, and saves its exports.

fill_label_studio.py FOLDER                  fills it
fill_label_studio.py FOLDER PREDICTIONS...   imports the consensus, and annotates from it
"""

import recipe_answers as answers
from label_studio_api import (
    TASKS,
    TEXT,
    annotate,
    choices,
    entry,
    export,
    make_project,
    post,
    run,
    ticks,
)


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


FILLS = (fill_reviews, fill_topics, fill_lone_box, fill_pages, fill_other_kinds)
run(FILLS, "reviews_after_import.json")
