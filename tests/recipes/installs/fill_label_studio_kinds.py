"""As fill_label_studio.py, with ratings, comparisons, tags, spans, boxes and text."""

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

PICTURE = {"original_width": 800, "original_height": 400, "image_rotation": 0}


def labels(tag, name, classes, to):
    options = "".join(f'<Label value="{option}"/>' for option in classes)
    return f'<{tag} name="{name}" toName="{to}">{options}</{tag}>'


def export_all(client, project, name):
    for ending, form in ((".json", "JSON"), ("_min.json", "JSON_MIN"), (".csv", "CSV")):
        export(client, project, name + ending, form)


def span_entries(item, marks):
    for start, end, label in marks:
        value = {"start": start, "end": end, "text": answers.TEXTS[item][start:end]}
        yield entry("aspect", "labels", {**value, "labels": [label]}, id=f"s{start}")


def fill_spans(clients):
    tags = TEXT + labels("Labels", "aspect", answers.CLASSES, "text")
    project, tasks = make_project(clients[0], "Aspects", tags, TASKS)
    for item, account in answers.EVERY_ANSWER:
        annotate(clients[account], tasks[item], *span_entries(item, answers.spans(item, account)))
    export_all(clients[0], project, "aspects")
    annotate(clients[0], tasks[3], *span_entries(3, answers.SPANS[3]), ground_truth=True)
    annotate(clients[1], tasks[2], was_cancelled=True)
    post(clients[2], f"tasks/{tasks[3]}/drafts", {"result": []})
    export(clients[0], project, "aspects.json", "JSON")


def rectangle(x, y, width, height, is_turned=False):
    """The same pixels, if it is turned by a quarter around what is then its first corner."""
    if is_turned:
        return {"x": x + width, "y": y, "width": height / 2, "height": width * 2, "rotation": 90}
    return {"x": x, "y": y, "width": width, "height": height, "rotation": 0}


def fill_boxes(clients):
    tags = '<Image name="photo" value="$photo"/>'
    tags += labels("RectangleLabels", "pet", ["cat", "dog"], "photo")
    tags += labels("PolygonLabels", "outline", ["cat"], "photo")
    tags += choices("pose", ["sitting", "lying"], 'perRegion="true"', to="photo")
    tags += '<TextArea name="called" toName="photo" perRegion="true"/>'
    data = [{"photo": f"https://example.org/{n}.png"} for n in range(len(answers.BOXES))]
    project, tasks = make_project(clients[0], "Photos", tags, data)
    for item, account in answers.EVERY_ANSWER:
        result = []
        for n, (*place, pet) in enumerate(answers.boxes(item, account)):
            box = rectangle(*place, is_turned=(item, account) == (1, 2))
            region = {"to": "photo", "id": f"r{n}", **PICTURE}
            pose = "sitting" if pet == "cat" else "lying"
            result.append(
                entry("pet", "rectanglelabels", {**box, "rectanglelabels": [pet]}, **region)
            )
            result.append(entry("pose", "choices", {**box, "choices": [pose]}, **region))
            if item == 3:
                result.append(entry("called", "textarea", {**box, "text": ["Tom"]}, **region))
        if item == 2:
            outline = {"points": [[5, 50], [45, 50], [45, 80]], "polygonlabels": ["cat"]}
            result.append(entry("outline", "polygonlabels", outline, "photo", id="p", **PICTURE))
        annotate(clients[account], tasks[item], *result)
    export_all(clients[0], project, "photos")


def fill_pages(clients):
    """A plain rectangle takes its class from a second entry. One account marks the first page."""
    tags = '<Image name="pages" valueList="$pages"/><Rectangle name="frame" toName="pages"/>'
    tags += labels("Labels", "part", ["table", "figure"], "pages")
    data = [{"pages": ["https://example.org/1.png", "https://example.org/2.png"]}]
    project, (task,) = make_project(clients[0], "Scans", tags, data)
    box = rectangle(10, 10, 50, 20)
    for account, client in enumerate(clients):
        result = []
        for page in (0, 1) if account == 2 else (1,):
            region = {"to": "pages", "id": f"r{page}", "item_index": page, **PICTURE}
            result.append(entry("frame", "rectangle", box, **region))
            result.append(entry("part", "labels", {**box, "labels": ["table"]}, **region))
        annotate(client, task, *result)
    export(clients[0], project, "scans.json", "JSON")


def fill_text(clients):
    tags = '<Audio name="clip" value="$clip"/><TextArea name="heard" toName="clip"/>'
    data = [{"clip": f"https://example.org/{n}.wav"} for n in range(len(answers.TEXTS))]
    project, tasks = make_project(clients[0], "Speech", tags, data)
    for item, account in answers.EVERY_ANSWER:
        heard = {"text": [answers.transcript(item, account)]}
        annotate(clients[account], tasks[item], entry("heard", "textarea", heard, "clip"))
    export_all(clients[0], project, "speech")


def fill_battles(clients):
    tags = """<Text name="one" value="$first"/><Text name="two" value="$second"/>
        <Pairwise name="better" toName="one,two"/>
        <Rating name="stars" toName="one"/><Number name="seconds" toName="one"/>"""
    data = [
        {"first": f"Reply {n}a", "second": f"Reply {n}b", "model_a": left, "model_b": right}
        for n, (left, right) in enumerate(answers.BATTLES)
    ]
    project, tasks = make_project(clients[0], "Battles", tags, data)
    for item, account in answers.EVERY_ANSWER:
        annotate(
            clients[account],
            tasks[item],
            entry("better", "pairwise", {"selected": answers.winner(item, account)}, "better"),
            entry("stars", "rating", {"rating": 5 - 2 * (item // 2)}, "one"),
            entry("seconds", "number", {"number": item + 1.5}, "one"),
        )
    export_all(clients[0], project, "battles")


def fill_tags(clients):
    leaves = "".join(f'<Choice value="{topic}"/>' for topic in answers.CLASSES)
    tags = TEXT + choices("topics", answers.CLASSES, 'choice="multiple"')
    tags += f'<Taxonomy name="tree" toName="text"><Choice value="shop">{leaves}</Choice></Taxonomy>'
    tags += choices("mood", ["good", "bad"])
    project, tasks = make_project(clients[0], "Subjects", tags, TASKS)
    for item, account in answers.EVERY_ANSWER:
        ticked = answers.topics(item, account)
        result = ticks("mood", answers.mood(item, account)) + ticks("topics", *ticked)
        if ticked:
            result.append(entry("tree", "taxonomy", {"taxonomy": [["shop", t] for t in ticked]}))
        annotate(clients[account], tasks[item], *result)
    export_all(clients[0], project, "subjects")


FILLS = (fill_spans, fill_boxes, fill_pages, fill_text, fill_battles, fill_tags)
run(FILLS, "aspects_after_import.json")
