"""Crowd-Kit as a black box, for the differential test and the benchmark. It must be installed."""

import warnings

import pandas as pd
from crowdkit import aggregation
from harness import rows

CLASSES = {
    "majority": aggregation.MajorityVote,
    "dawid_skene": aggregation.DawidSkene,
    "one_coin": aggregation.OneCoinDawidSkene,
    "glad": aggregation.GLAD,
    "mace": aggregation.MACE,
    "wawa": aggregation.Wawa,
    "zero_based_skill": aggregation.ZeroBasedSkill,
    "gold_majority": aggregation.GoldMajorityVote,
    "kos": aggregation.KOS,
    "mmsr": aggregation.MMSR,
}


def read_votes(db):
    return pd.read_sql("SELECT item AS task, worker, label FROM labels", db)


def read_answers(db, table):
    return pd.Series(dict(rows(db, f"SELECT item, label FROM {table}")))


def fit(method, votes, gold=None, **parameters):
    """The fitted estimator, with its labels_."""
    model = CLASSES[method](**parameters)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if method == "one_coin":
            model.fit(votes)  # Its fit_predict fails in Crowd-Kit 1.4.1.
        elif gold is None:
            model.fit_predict(votes)
        else:
            model.fit_predict(votes, gold)
    return model
