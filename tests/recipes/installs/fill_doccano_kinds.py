"""Fills a new doccano in FOLDER with tags, spans, boxes and text, and saves its exports."""

import recipe_answers as answers
from doccano_api import CLASSIFICATION, Project

SEQUENCE = ("SequenceLabeling", "SequenceLabelingProject", [])
topics = Project("Topics", *CLASSIFICATION, answers.CLASSES)
aspects = Project("Aspects", *SEQUENCE)
linked = Project("Linked", *SEQUENCE, use_relation=True)
photos = Project("Photos", "BoundingBox", "BoundingBoxProject", ["cat", "dog"])
speech = Project("Speech", "Seq2seq", "Seq2seqProject", [])
for project in (aspects, linked):
    project.classes = {text: project.post(0, "/span-types", text=text) for text in answers.CLASSES}
link = linked.post(0, "/relation-types", text="and")


def add(project, item, account, what, **body):
    return project.post(account, f"/examples/{project.examples[item]}/{what}", **body)


def mark_spans(project, item, account):
    return [
        add(project, item, account, "spans", start_offset=a, end_offset=b, label=project.classes[c])
        for a, b, c in answers.spans(item, account)
    ]


for item, account in answers.EVERY_ANSWER:
    topics.answer(item, account, answers.topics(item, account))
    mark_spans(aspects, item, account)
    first, *others = mark_spans(linked, item, account) or [None]
    for other in others:
        add(linked, item, account, "relations", from_id=first, to_id=other, type=link)
    for x, y, width, height, pet in answers.boxes(item, account):
        place = {"x": x, "y": y, "width": width, "height": height}
        add(photos, item, account, "bboxes", label=photos.classes[pet], **place)
    add(speech, item, account, "texts", text=answers.transcript(item, account))
    for project in (aspects, linked, photos, speech):
        if (item, account) != (5, 2):  # Marked, but not confirmed.
            project.answer(item, account, [])

aspects.export("aspects.zip")
aspects.export("aspects_approved.zip", only_approved=True)
linked.export("linked.zip", only_approved=True)
photos.export("photos.zip", only_approved=True)
speech.export("speech.zip")
speech.export("speech_csv.zip", "CSV")
