"""sqlite-crowd on a Dask DataFrame of votes that no single machine can hold.

truth = sqlite_crowd.dask.truth(dask.dataframe.read_parquet("votes/"), "method=dawid_skene")
"""

from __future__ import annotations

from typing import Any

try:
    import dask
    import dask.dataframe as dd
except ImportError as error:
    raise ImportError(
        "sqlite_crowd.dask needs Dask; install the package with its extra, as in "
        'pip install ".[dask]"'
    ) from error

from . import tasks
from .request import Request

__all__ = ["truth", "workers"]

_SAMPLE = 5_000_000
_PARTS_PER_SUM = 8


def truth(votes: Any, options: str = "", *, sample: int = _SAMPLE) -> Any:
    """crowd_truth's rows. The fit is made now, and the items are labelled on demand.

    dawid_skene fits all votes. Any other method fits whole items with about `sample` votes in all.
    """
    request, parts, share = _split(votes, options, sample)
    if request.is_split_exactly:
        fitted, option = _totals(request, parts), "totals"
    else:
        fitted, option = (
            dask.delayed(tasks.fit_sample)(request, _sample(request, parts, share)),
            "model",
        )
    fitted = _persist(fitted)
    labelled = [dask.delayed(tasks.label)(request, part, fitted, option) for part in parts]
    return dd.from_delayed(labelled, meta=request.frame("crowd_truth", []))


def workers(votes: Any, options: str = "", *, sample: int = _SAMPLE) -> Any:
    """crowd_workers' rows. All votes are counted, and those of the sample are assessed."""
    request, parts, share = _split(votes, options, sample)
    counts = _add_up([dask.delayed(tasks.count_votes)(request, part) for part in parts])
    assessed = dask.delayed(tasks.assess)(request, _sample(request, parts, share), counts)
    return dd.from_pandas(assessed.compute(), npartitions=1)


def _split(votes: Any, options: str, sample: int) -> tuple[Request, list[Any], float]:
    """The request with all classes, a database of whole items per part, and the sample's share."""
    if not isinstance(votes, dd.DataFrame):
        raise TypeError(
            f"expected a Dask DataFrame, not {type(votes).__name__}; see dask.dataframe.from_pandas"
        )
    if sample < 1:
        raise ValueError(f"sample is a number of votes, not {sample}")
    request = Request(votes._meta, options)
    hashed = votes[request.columns].map_partitions(tasks.with_item_hash, request.options["item"])
    frames = hashed.shuffle(tasks.HASH).to_delayed()
    parts = list(dask.persist(*(dask.delayed(tasks.store)(frame) for frame in frames)))
    surveys = dask.compute(*(dask.delayed(tasks.survey)(request, part) for part in parts))
    rows = sum(count for count, _ in surveys)
    request = request.with_classes([label for _, labels in surveys for label in labels])
    return request, parts, min(1, sample / max(rows, 1))


def _sample(request: Request, parts: list[Any], share: float) -> list[Any]:
    return [dask.delayed(tasks.draw_sample)(request, part, share) for part in parts]


def _add_up(frames: list[Any]) -> Any:
    """In a fixed order, so that the sums do not depend on which machine finishes first."""
    while True:
        frames = [
            dask.delayed(tasks.add_up)(frames[at : at + _PARTS_PER_SUM])
            for at in range(0, len(frames), _PARTS_PER_SUM)
        ]
        if len(frames) == 1:
            return frames[0]


def _totals(request: Request, parts: list[Any]) -> Any:
    """Runs the rounds of EM. The extension says which is the last."""
    totals = None
    while totals is None or not totals.is_last:
        # As plain data, a round's totals outlive any machine, and hold no chain of earlier rounds.
        known = dask.delayed(totals, traverse=False)
        counts = _add_up([dask.delayed(tasks.count)(request, part, known) for part in parts])
        totals = dask.delayed(tasks.next_totals)(known, counts).compute()
    return dask.delayed(totals.database, traverse=False)


def _persist(task: Any) -> Any:
    """Also waits for it, so that an error in the fit is raised by the call that asked for it."""
    (kept,) = dask.persist(task)
    dask.delayed(len)(kept).compute()
    return kept
