"""Running and timing commands on the test cluster's hosts."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

IMAGE = "--container-image=/srv/images/debian.sqsh"
ALICE = 2001


def run(host: str, *command: str, user: str = "alice") -> str:
    return subprocess.check_output(["on", host, user, *command], text=True).strip()


def start(host: str, *command: str, **options: Any) -> subprocess.Popen[bytes]:
    """Starts a command as alice. Unlike `on`, it adds almost no time of its own."""
    state = Path("/srv/cluster")
    target = (state / host / "pid").read_text().strip()
    enter = ["nsenter", f"--target={target}", "--mount", "--net", "--uts", "--ipc"]
    become = [f"--setuid={ALICE}", f"--setgid={ALICE}", "--wdns=/home/alice"]
    environment = {"HOME": "/home/alice", "PATH": (state / "path").read_text().strip()}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
    return subprocess.Popen([*enter, *become, *command], env=environment, **options)


def finish(process: subprocess.Popen[bytes]) -> None:
    if process.wait() != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)


def timed(host: str, *command: str, **options: Any) -> Callable[[], float]:
    def once() -> float:
        began = time.perf_counter()
        finish(start(host, *command, **options))
        return time.perf_counter() - began

    return once


def in_turns(rounds: int, *contenders: Callable[[], float]) -> list[list[float]]:
    """Takes turns, in an order that rotates, so that drift falls on all alike."""
    samples: list[list[float]] = [[] for _ in contenders]
    for contender in contenders:
        contender()
    for turn in range(rounds * len(contenders)):
        index = (turn + turn // len(contenders)) % len(contenders)
        samples[index].append(contenders[index]())
    return samples


def medians(rounds: int, *contenders: Callable[[], float]) -> list[float]:
    return [statistics.median(samples) for samples in in_turns(rounds, *contenders)]


def alices_processes() -> str:
    return subprocess.run(["ps", "--user=alice", "--format=comm="], stdout=subprocess.PIPE,
                          text=True).stdout


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {condition}")
        time.sleep(0.02)


@contextlib.contextmanager
def job(*options: str) -> Iterator[str]:
    number = run("login", "sbatch", "--parsable", "--nodelist=node1", *options)
    try:
        yield number
    finally:
        run("login", "scancel", number)
        wait_until(lambda: not run("login", "squeue", "--noheader", f"--jobs={number}"))


@contextlib.contextmanager
def devssh_job(task: str = "--wrap=exec sleep 3600") -> Iterator[str]:
    """A container job named `bench`. Yields its NODE:PORT."""
    with job("--devssh", "--job-name=bench", IMAGE, task):
        wait_until(lambda: "devssh=" in run("login", "squeue", "--name=bench", "--format=%k"))
        yield run("login", "devssh-resolve", "bench")


def write_for_alice(path: Path, text: str) -> None:
    path.write_text(text)
    path.chmod(0o600)
    os.chown(path, ALICE, ALICE)
