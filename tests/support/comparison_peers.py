"""The peers that rank. Each takes a connection and a table, and returns the scores by contender."""

from functools import partial

from harness import package, rows


def verdicts(db, source):
    return rows(db, f"SELECT left, right, winner FROM {source}")


def decisive(db, source, columns):
    return rows(db, f"SELECT {columns} FROM {source} WHERE winner <> 'tie'")


def evalica_scores(method, db, source, **arguments):
    evalica = package("evalica")
    words = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    found = verdicts(db, source)
    lefts, rights = [row[0] for row in found], [row[1] for row in found]
    result = getattr(evalica, method)(lefts, rights, [words[row[2]] for row in found], **arguments)
    return result.scores.to_dict()


def choix_scores(method, db, source, **arguments):
    """It has no ties, so they are left out."""
    sides = "iif(winner = 'left', left, right), iif(winner = 'left', right, left)"
    ids = {}
    wins = [[ids.setdefault(name, len(ids)) for name in row] for row in decisive(db, source, sides)]
    found = getattr(package("choix"), method)(len(ids), wins, **arguments)
    return dict(zip(ids, found.tolist(), strict=True))


def crowd_kit_scores(method, db, source, **arguments):
    """It has no ties either."""
    found = decisive(db, source, "worker, left, right, iif(winner = 'left', left, right)")
    frame = package("pandas").DataFrame(found, columns=["worker", "left", "right", "label"])
    estimator = getattr(package("crowdkit.aggregation"), method)(**arguments)
    return estimator.fit_predict(frame).to_dict()


PEERS = {
    "evalica, Bradley-Terry": partial(evalica_scores, "bradley_terry"),
    "evalica, Elo": partial(evalica_scores, "elo"),
    "choix, `alpha=0.01`": partial(choix_scores, "ilsr_pairwise", alpha=0.01, max_iter=1000),
    "Crowd-Kit, `BradleyTerry`": partial(crowd_kit_scores, "BradleyTerry", n_iter=100),
    "Crowd-Kit, `NoisyBradleyTerry`": partial(crowd_kit_scores, "NoisyBradleyTerry"),
}
