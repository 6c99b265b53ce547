"""For a launcher's tests: each rank tells its own number and pid, and then waits.

Usage: launched.py plain|fabric|spawn [FILE]. Rank 3 fails once FILE exists.
"""

import os
import sys
import time


def wait(rank: int) -> None:
    os.write(1, f"rank {rank} is {os.getpid()}\nbegun\n".encode())
    while not (rank == 3 and len(sys.argv) > 2 and os.path.exists(sys.argv[2])):
        time.sleep(0.1)
    sys.exit(7)


def main() -> None:
    if sys.argv[1] == "fabric":
        from lightning_fabric import Fabric
        from lightning_fabric.plugins.environments import LightningEnvironment

        fabric = Fabric(
            accelerator="cpu",
            devices=int(os.environ["DEVICES"]),
            num_nodes=int(os.environ["SLURM_JOB_NUM_NODES"]),
            plugins=[LightningEnvironment()],
        )
        fabric.launch()
        wait(fabric.global_rank)
    elif sys.argv[1] == "spawn":
        import torch.multiprocessing

        os.write(1, f"parent is {os.getpid()}\n".encode())
        torch.multiprocessing.spawn(wait, nprocs=2)
    else:
        wait(int(os.environ["RANK"]))


if __name__ == "__main__":
    main()
