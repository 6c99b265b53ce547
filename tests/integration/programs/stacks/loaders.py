"""A rank with two workers, as a data loader has. One of rank 1's is stuck elsewhere.

With NAME as an argument, rank 3 waits in a function and a file of that name.
"""

import os
import sys
import threading
import time


def await_work() -> None:
    time.sleep(3600)


def read_shard() -> None:
    time.sleep(3600)


def train() -> None:
    time.sleep(3600)


rank = int(os.environ["SLURM_PROCID"])
for worker in await_work, read_shard if rank == 1 else await_work:
    if os.fork() == 0:
        worker()
# Each rank has another number of threads, which must not split a group.
for _ in range(rank):
    threading.Thread(target=await_work, daemon=True).start()
if rank == 3 and sys.argv[1:]:
    train.__code__ = train.__code__.replace(co_name=sys.argv[1], co_filename=sys.argv[1])
os.write(1, b"begun\n")
train()
