"""round_trip.py DATABASE FOLDER: from Label Studio's database to report and predictions."""

import html
import sys
from pathlib import Path

from command import run_command
from recipe_answers import TEXTS

database, folder = map(Path, sys.argv[1:])
report = folder / "report.html"
outputs = ["--report", report, "--predictions", folder / "predictions.json"]
outcome = run_command(database, "--from", "label_studio", *outputs)
print(outcome.out, outcome.err)
assert outcome.status == 0
page = html.unescape(report.read_text())
for shown in ["Tester 1", "Tester 2", "tester3@example.org", "Reviews/mood", TEXTS[1]]:
    assert shown in page, shown
