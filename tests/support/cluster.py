"""A local Dask cluster of separate processes, which import sqlite_crowd from the checkout."""

from contextlib import contextmanager

from command import module, package_folder
from harness import package


def crowd_dask():
    package("dask.dataframe")
    return module("sqlite_crowd.dask")


@contextmanager
def local_cluster(workers=2, memory_limit=0):
    distributed = package("distributed")
    crowd_dask()
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory_limit,
            dashboard_address=None,
            env={"PYTHONPATH": str(package_folder())},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client
