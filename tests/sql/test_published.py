"""Published figures, through the shell's own .import."""

import pytest
from harness import error_percent, load_public, public_folder, rows, shell, value


def test_web_in_the_shell():
    script = """\
.import --csv labels.csv labels
.import --csv truth.csv truth
SELECT 100 * avg(c.label <> t.label)
FROM crowd_truth('labels', 'dawid_skene') c JOIN truth t USING (item);"""
    assert float(shell(script, cwd=public_folder("web"))) <= 17.3


def test_web_baselines(db):
    load_public(db, "web")
    assert error_percent(db, "majority") == pytest.approx(26.93, abs=0.005)
    assert error_percent(db, "method=dawid_skene_prior") <= 13.6


def test_dawid_and_skenes_anaesthetists(db):
    load_public(db, "anesthesia")
    options = "method=dawid_skene, smoothing=0, repeats=all"

    def column(query):
        return [cell for (cell,) in rows(db, query, options)]

    assert column("SELECT prior FROM crowd_classes('labels', ?)") == pytest.approx(
        [0.40, 0.42, 0.11, 0.07], abs=0.005
    )
    first_rater = [0.89, 0.11, 0, 0, 0.07, 0.88, 0.05, 0, 0, 0.34, 0.66, 0, 0, 0, 0.56, 0.44]
    assert column(
        "SELECT probability FROM worker_confusion('labels', ?) LIMIT 16"
    ) == pytest.approx(first_rater, abs=0.005)
    assert column("SELECT label FROM crowd_truth('labels', ?) LIMIT 6") == [1, 4, 2, 2, 2, 2]
    log_likelihood = value(db, "SELECT log_likelihood FROM crowd_summary('labels', ?)", options)
    assert log_likelihood == pytest.approx(-192.8909, abs=1e-4)
