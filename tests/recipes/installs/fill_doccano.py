"""Fills a new doccano in FOLDER with classes, and saves its exports."""

import recipe_answers as answers
from doccano_api import CLASSIFICATION, INTENT, Project


def mark_spans(project):
    label = project.post(0, "/span-types", text="WORD")
    for account in range(len(answers.ACCOUNTS)):
        path = f"/examples/{project.examples[0]}/spans"
        project.post(account, path, label=label, start_offset=0, end_offset=7)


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
mark_spans(intents)
mark_spans(spans)
spans.answer(0, 0, [])

reviews.export("reviews.zip")
reviews.export("reviews_json.zip", "JSON")
topics.export("topics.zip")
topics.export("topics_csv.zip", "CSV")
intents.export("intents.zip")
spans.export("spans.zip")
texts.export("texts.zip")
