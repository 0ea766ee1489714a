"""round_trip.py DATABASE FOLDER: from Label Studio's database to reports and predictions."""

import html
import sys
from pathlib import Path

from command import run_command
from recipe_answers import TEXTS

# What each kind's report must show, beside the accounts' names.
CLASSES = {"classes": ["Reviews/mood", TEXTS[1]]}
OTHER_KINDS = {
    "spans": ["Aspects/aspect", TEXTS[1]],
    "boxes": ["Photos/pet", "Photos/pose", "Scans/part"],
    "text": ["Speech/heard"],
    "tags": ["Subjects/topics", "Subjects/tree"],
    "ratings": ["Battles/stars", "Battles/seconds"],
}

database, folder = map(Path, sys.argv[1:])
for kind, texts in (OTHER_KINDS if database.parent.name.endswith("_kinds") else CLASSES).items():
    report = folder / f"{kind}.html"
    outputs = ["--report", report, "--predictions", folder / f"{kind}.json"]
    outcome = run_command(database, f"kind={kind}", "--from", "label_studio", *outputs)
    print(outcome.out, outcome.err)
    assert outcome.status == 0
    page = html.unescape(report.read_text())
    for shown in ["Tester 1", "Tester 2", "tester3@example.org", *texts]:
        assert shown in page, (kind, shown)
