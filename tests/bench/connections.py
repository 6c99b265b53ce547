"""What a user feels: connecting, copying and typing."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cluster
import delay
from report import Row, ratio

LAPTOP = Path("/srv/cluster/laptop/home/alice")
HOME = Path("/home/alice")
COPY_BYTES = 1 << 29
ON_CLUSTER = "-oHostKeyAlias=devssh-lab", "-caes128-gcm@openssh.com"
PASS_FD = "-oProxyUseFdpass=yes", "-oProxyCommand=devssh-resolve --connect --pass-fd %h"

PEERS = """
Host baseline
    HostName node1
    ProxyJump login
Host habit
    HostName localhost
    Port 2222
    ProxyJump login,node1
    HostKeyAlias devssh-lab
"""


def set_up() -> None:
    Path("/etc/ssh/ssh_config").write_text("")
    stanza = cluster.run("login", "devssh-resolve", "--ssh-config=login")
    known_hosts = cluster.run("login", "devssh-resolve", "--known-hosts") + "\n"
    cluster.write_for_alice(LAPTOP / ".ssh/config", stanza + PEERS)
    for home in LAPTOP, HOME:
        cluster.write_for_alice(home / ".ssh/known_hosts", known_hosts)
    cluster.write_for_alice(HOME / ".ssh/id_ed25519", (LAPTOP / ".ssh/id_ed25519").read_text())


@contextlib.contextmanager
def three_routes() -> Iterator[tuple[str, str, str]]:
    """The baseline, devssh, and an sshd inside the image, which borrows the node's /usr."""
    mounts = "--container-mounts=/usr:/usr,/home/alice:/home/alice"
    sshd = "/usr/sbin/sshd -D -p 2222 -f /dev/null -h /home/alice/.config/devssh/host_key"
    with cluster.devssh_job(), cluster.job(cluster.IMAGE, mounts, f"--wrap=exec {sshd}"):
        cluster.wait_until(lambda: cluster.run("node1", "ss", "-Htl", "sport = :2222"))
        yield "baseline", "bench.lab", "habit"


def connect() -> Iterator[Row]:
    with three_routes() as routes:
        times = cluster.medians(31, *(cluster.timed("laptop", "ssh", r, "true") for r in routes))
    yield ratio("Cold connect and run `true`: a job's later logins", 1.0, *times)


def first_login() -> Iterator[Row]:
    def to_new_job() -> float:
        with cluster.devssh_job():
            cluster.wait_until(lambda: "devssh-announce" not in cluster.alices_processes())
            return cluster.timed("laptop", "ssh", "bench.lab", "true")()

    times = cluster.medians(21, cluster.timed("laptop", "ssh", "baseline", "true"), to_new_job)
    yield ratio("Cold connect and run `true`: a job's first login", 1.25, *times)


def repeat() -> Iterator[Row]:
    config = LAPTOP / ".ssh/config"
    pasted = config.read_text()
    cluster.run("laptop", "sh", "-c", subprocess.check_output("setup-line", text=True))
    with cluster.devssh_job(), delay.round_trip(0.080):
        times = cluster.medians(15, *(cluster.timed("laptop", "ssh", r, "true") for r in ("baseline", "bench.lab")))
        cluster.run("laptop", "sh", "-c", "ssh -q -S .ssh/devssh/login.* -Oexit login")
    config.write_text(pasted)
    yield ratio("Run `true` again after `devssh setup`, at 80 ms round trip", 0.5, *times)


def copier(host: str, *ssh: str) -> Callable[[], float]:
    source = Path("/srv/cluster/zeros")
    with source.open("wb") as file:
        file.truncate(COPY_BYTES)

    def once() -> float:
        with source.open("rb") as file:
            began = time.perf_counter()
            cluster.finish(cluster.start(host, "ssh", *ssh, "cat >/dev/null", stdin=file))
            return time.perf_counter() - began

    return once


def copy() -> Iterator[Row]:
    with three_routes() as routes:
        times = cluster.medians(9, *(copier("laptop", route) for route in routes))
    yield ratio("Copy 512 MiB from the laptop", 0.8, *times)


def against_direct_tcp(rounds: int, *route: str) -> list[float]:
    with cluster.devssh_job() as endpoint:
        node, port = endpoint.split(":")
        return cluster.medians(rounds, copier("login", *ON_CLUSTER, f"-p{port}", node),
                               copier("login", *ON_CLUSTER, *route, "bench"))


def pass_fd() -> Iterator[Row]:
    times = against_direct_tcp(21, *PASS_FD)
    yield ratio("Copy from the login node with `--pass-fd`, against direct TCP", 1.05, *times)


def relay() -> Iterator[Row]:
    times = against_direct_tcp(41, "-oProxyCommand=devssh-resolve --connect %h")
    yield ratio("Copy from the login node through the relay, against direct TCP", None, *times)


@contextlib.contextmanager
def job_of(count: int, launcher: str) -> Iterator[Callable[[], float]]:
    """Yields a timed login to a job whose server must look through its processes."""
    name = f"of{count}"
    started = HOME / f"{name}.out"
    started.unlink(missing_ok=True)
    program = f"sh -c 'for i in $(seq {count - 1}); do sleep 3600 & done; echo started; wait'"
    with cluster.job("--devssh", f"--job-name={name}", f"--output={started}",
                     f"--wrap=exec {launcher} {program}"):
        cluster.wait_until(lambda: started.exists() and "started\n" in started.read_text())
        yield cluster.timed("login", "ssh", *ON_CLUSTER, *PASS_FD, name, "true")


def processes() -> Iterator[Row]:
    for place, launcher in ("on the host", ""), ("in an inner container", f"srun {cluster.IMAGE}"):
        with job_of(3, launcher) as few, job_of(3000, launcher) as many:
            times = cluster.medians(11, few, many)
        yield ratio(f"Connect to a job of 3,000 processes {place}, against one of 3", 1.5, *times)


@contextlib.contextmanager
def typist(route: str) -> Iterator[Callable[[], float]]:
    command = ["ssh", "-qtt", route, "stty raw -echo; printf R; exec cat"]
    ssh = cluster.start("laptop", *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert ssh.stdin and ssh.stdout
    keys, screen = ssh.stdin.fileno(), ssh.stdout.fileno()
    assert os.read(screen, 1) == b"R"

    def once() -> float:
        time.sleep(0.001)
        began = time.perf_counter()
        os.write(keys, b"k")
        assert os.read(screen, 1) == b"k"
        return time.perf_counter() - began

    yield once
    ssh.terminate()
    ssh.wait()


def echo() -> Iterator[Row]:
    with three_routes() as routes, contextlib.ExitStack() as stack:
        samples = cluster.in_turns(20000, *(stack.enter_context(typist(r)) for r in routes))
    percentiles = [statistics.quantiles(each, n=100) for each in samples]
    yield ratio("Keystroke echo, median", 1.1, *(each[49] for each in percentiles))
    yield ratio("Keystroke echo, 99th percentile", 1.1, *(each[98] for each in percentiles))
