"""A slow link between the laptop and the login node. It relays packets, as not every kernel has netem."""

import collections
import contextlib
import fcntl
import os
import select
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import cluster

TUNSETIFF = 0x400454CA
IFF_TUN_NO_PI = 0x1001
ADDRESSES = {"laptop": "192.0.2.2", "login": "192.0.2.10"}


@contextlib.contextmanager
def link_end(host: str, peer: str) -> Iterator[int]:
    """Yields a descriptor that carries the host's packets for its peer. Closing it removes the route."""
    with open("/dev/tun", "r+b", buffering=0) as device:
        fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"slow", IFF_TUN_NO_PI))
        pid = Path("/srv/cluster", host, "pid").read_text().strip()
        subprocess.run(["ip", "link", "set", "slow", "netns", pid], check=True)
        cluster.run(host, "ip", "link", "set", "slow", "up", user="root")
        cluster.run(host, "ip", "route", "add", ADDRESSES[peer], "dev", "slow", "src", ADDRESSES[host], user="root")
        yield device.fileno()


def relay(ends: dict[int, int], seconds: float, done: threading.Event) -> None:
    queue: collections.deque[tuple[float, int, bytes]] = collections.deque()
    while queue or not done.is_set():
        wait = max(0, queue[0][0] - time.monotonic()) if queue else 0.1
        for end in select.select(list(ends), [], [], wait)[0]:
            queue.append((time.monotonic() + seconds, ends[end], os.read(end, 1 << 16)))
        while queue and queue[0][0] <= time.monotonic():
            os.write(*queue.popleft()[1:])


@contextlib.contextmanager
def round_trip(seconds: float) -> Iterator[None]:
    done = threading.Event()
    with link_end("laptop", "login") as near, link_end("login", "laptop") as far:
        thread = threading.Thread(target=relay, args=({near: far, far: near}, seconds / 2, done))
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
