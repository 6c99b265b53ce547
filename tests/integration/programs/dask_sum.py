"""Sums on two workers that dask-jobqueue submits, and prints the sum and their jobs."""

import os

from dask_jobqueue import SLURMCluster
from distributed import Client

with SLURMCluster(
    cores=1,
    memory="1GB",
    nanny=False,
    # The job outlasts its worker, so that only scancel can end it.
    job_script_prologue=["trap 'sleep 3600' EXIT"],
    scheduler_options={"host": os.environ["SLURMD_NODENAME"], "dashboard": False},
) as cluster, Client(cluster) as client:
    cluster.scale(2)
    client.wait_for_workers(2, timeout=90)
    print(client.submit(sum, client.map(abs, range(101))).result())
    print(*client.run(os.getenv, "SLURM_JOB_ID").values())
