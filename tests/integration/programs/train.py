"""For torchrun: trains a small model, until rank 2 waits for a checkpoint that never comes."""

import os
import time

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader


def wait_for_checkpoint() -> None:
    while not os.path.exists("/checkpoint"):
        time.sleep(3600)


def train() -> None:
    model = torch.nn.Linear(4, 1)
    for step, batch in enumerate(DataLoader(list(torch.rand(64, 4)), num_workers=1)):
        model(batch).sum().backward()
        if step == 3:
            os.write(1, b"begun\n")
            if dist.get_rank() == 2:
                wait_for_checkpoint()
        dist.all_reduce(model.weight.grad)


if __name__ == "__main__":
    dist.init_process_group("gloo")
    train()
