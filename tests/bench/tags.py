"""Tags: ./run bench tags [accuracy peer speed]"""

from statistics import fmean

from harness import connect
from kind_tables import job, print_scaling, tag_table
from measuring import cpu_seconds, peer_seconds, print_table, run_parts
from tag_crowds import PUBLIC_SETS, STYLES, load_tags, method_scores, trial

METHODS = ("auto", "majority", "per_tag", "dawid_skene")
CROWDS = 100


def accuracy():
    db = connect()
    found = {}
    for name in PUBLIC_SETS:
        load_tags(db, name)
        found[name] = method_scores(db, METHODS)
    seeds = range(10_000, 10_000 + CROWDS)
    trials = [trial(db, seed, style, METHODS) for style in STYLES for seed in seeds]
    found[f"{len(trials)} random crowds"] = {m: fmean(t[m] for t in trials) for m in METHODS}
    print_table(["F1, %", *found], ([m, *(own[m] for own in found.values())] for m in METHODS))
    print("Most behind majority:", max(t["majority"] - t["auto"] for t in trials))


def vote_by_tag(frame):
    """Crowd-Kit's BinaryRelevance, with its quickest estimator."""
    from crowdkit.aggregation import BinaryRelevance, MajorityVote

    lists = frame.rename(columns={"item": "task"}).groupby(["task", "worker"])["label"].agg(list)
    return BinaryRelevance(MajorityVote()).fit_predict(lists.reset_index()).explode()


def peer():
    path = tag_table("tags", 10**5)
    ratio = peer_seconds(path, vote_by_tag) / cpu_seconds(path, job("tags"))
    print(f"Times as fast as Crowd-Kit's BinaryRelevance with MajorityVote: {ratio:.0f}")


def speed():
    print_scaling("tags", tag_table, "sum(item + worker + label)", 10**6)


if __name__ == "__main__":
    run_parts(accuracy, peer, speed)
