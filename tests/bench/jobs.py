"""What devssh costs a job and the controller."""

import contextlib
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cluster
from report import Row, ratio

PLUGSTACK = Path("/etc/slurm/plugstack.conf")
IDLE_SECONDS = 20
CONTROLLER_PORT = 6817
NODES = 32


def queue_is_empty() -> bool:
    return not cluster.run("login", "squeue", "--noheader")


def first_output(*options: str) -> subprocess.Popen[bytes]:
    srun = cluster.start("login", "srun", "--unbuffered", *options,
                         stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert srun.stdout and srun.stdout.readline() == b"\n"
    return srun


def starter(plugstack: str, ends: list[float], *options: str) -> Callable[[], float]:
    """Times srun until its task speaks, and notes in `ends` when it returned."""

    def once() -> float:
        cluster.wait_until(queue_is_empty)
        PLUGSTACK.write_text(plugstack)
        began = time.perf_counter()
        srun = first_output(*options, "echo")
        spoke = time.perf_counter()
        cluster.finish(srun)
        ends.append(time.perf_counter() - began)
        return spoke - began

    return once


def start() -> Iterator[Row]:
    loaded = PLUGSTACK.read_text()
    bare = "".join(line for line in loaded.splitlines(True) if "spank_devssh" not in line)
    ends: list[list[float]] = [[], [], []]
    starts = cluster.medians(61, starter(bare, ends[0]), starter(loaded, ends[1]),
                             starter(loaded, ends[2], "--devssh"))
    PLUGSTACK.write_text(loaded)
    whole = [sorted(each)[len(each) // 2] for each in ends]
    for index, name in (1, "without"), (2, "with"):
        yield ratio(f"`srun true` plus the delay to its start, {name} `--devssh`", 1.05,
                    whole[0], whole[0] + starts[index] - starts[0])


def step() -> Iterator[Row]:
    def srun(*options: str) -> Callable[[], float]:
        def once() -> float:
            cluster.wait_until(queue_is_empty)
            return cluster.timed("login", "srun", *options, "true", stderr=subprocess.DEVNULL)()

        return once

    times = cluster.medians(21, srun(), srun("--devssh"))
    yield ratio("`srun --devssh true` until srun returns, against `srun true`", 2.0, *times)


def finish() -> Iterator[Row]:
    def ending(with_session: bool, *command: str) -> Callable[[], float]:
        """Times a job from the command that ends it until it has left the queue."""

        def once() -> float:
            task = "--wrap=trap 'exit 0' USR1; sleep 3600 & wait"
            with cluster.devssh_job(task), contextlib.ExitStack() as sessions:
                if with_session:
                    ssh = sessions.enter_context(cluster.start(
                        "laptop", "ssh", "bench.lab", "echo; exec sleep 3600",
                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
                    assert ssh.stdout and ssh.stdout.readline() == b"\n"
                began = time.perf_counter()
                cluster.run("login", *command, "--name=bench")
                cluster.wait_until(queue_is_empty)
                return time.perf_counter() - began

        return once

    for name, command in ("at its own end", ("scancel", "--batch", "--signal=USR1")), (
            "after `scancel`", ("scancel",)):
        alone, entered = cluster.medians(11, ending(False, *command), ending(True, *command))
        yield Row(f"Time that an open session adds until a job has left the queue, {name}", "",
                  f"{(entered - alone) * 1000:.0f} ms", None, f"{alone * 1000:.0f} ms")


def rpcs() -> Iterator[Row]:
    def so_far() -> int:
        report = cluster.run("login", "sdiag", user="root")
        return sum(map(int, re.findall(r"^\s*REQUEST_\w+\s.* count:(\d+)", report, re.MULTILINE)))

    def to_start(last_word: str, *options: str) -> int:
        """Nothing here asks the controller while the job starts."""
        output = Path("/home/alice/rpcs.out")
        output.unlink(missing_ok=True)
        before = so_far()
        with cluster.job(*options, f"--output={output}", "--wrap=echo started; exec sleep 3600"):
            cluster.wait_until(lambda: output.exists() and last_word in output.read_text())
            cluster.wait_until(lambda: "devssh-announce" not in cluster.alices_processes())
            return so_far() - before

    added = to_start("is ready", "--devssh") - to_start("started")
    yield Row("Controller RPCs that `--devssh` adds to a job", "at most 3", str(added), added <= 3)


def publish() -> Iterator[Row]:
    def until_resolved() -> float:
        task = "date +%s.%N >began; echo; exec sleep 60"
        srun = first_output("--devssh", "--job-name=new", "sh", "-c", task)
        cluster.finish(cluster.start("login", "devssh-resolve", "new"))
        took = time.time() - float(Path("/home/alice/began").read_text())
        cluster.run("login", "scancel", "--name=new")
        srun.wait()
        cluster.wait_until(queue_is_empty)
        return took

    times = cluster.medians(15, cluster.timed("login", "srun", "true"), until_resolved)
    yield ratio("From exec until the resolver answers, against `srun true`", 2.0, *times)


def sum_of(path: Path, labels: str) -> int:
    return sum(map(int, re.findall(rf"^(?:{labels}):\s*(\d+)", path.read_text(), re.MULTILINE)))


def idle() -> Iterator[Row]:
    with cluster.devssh_job():
        cluster.run("laptop", "ssh", "bench.lab", "true")
        # Only the sessions' step outlasts the connection.
        cluster.wait_until(lambda: not re.search("devssh-(?!srun|node|step)", cluster.alices_processes()))
        server = Path("/proc", cluster.run("node1", "pgrep", "--exact", "devsshd"))
        before = sum_of(server / "status", r"\w+_ctxt_switches")
        time.sleep(IDLE_SECONDS)
        wake_ups = sum_of(server / "status", r"\w+_ctxt_switches") - before
        kib = sum_of(server / "smaps_rollup", "Private_Clean|Private_Dirty")
    yield Row(f"An idle devsshd's wake-ups in {IDLE_SECONDS} s", "0", str(wake_ups), wake_ups == 0)
    yield Row("Its private memory", "under 2 MiB", f"{kib / 1024:.2f} MiB", kib < 2048)


def queue_for(user: str, count: int) -> None:
    submit = "sbatch --quiet --hold --output=/dev/null --wrap=true --comment"
    cluster.run("login", "sh", "-c", f"seq {count} | xargs -n1 -P{os.cpu_count()} {submit}",
                user=user)


def bytes_from_controller(*command: str) -> int:
    """With the packets' headers. The controller runs on the login node, so they cross loopback."""
    def nft(rules: str) -> str:
        return cluster.run("login", "nft", rules, user="root")

    nft("add table inet bench; add chain inet bench input { type filter hook input priority 0; };"
        f"add rule inet bench input iifname lo tcp sport {CONTROLLER_PORT} counter")
    cluster.run("login", *command)
    counted = re.findall(r"bytes (\d+)", nft("list table inet bench"))
    nft("delete table inet bench")
    return int(counted[0])


def resolve_id() -> Iterator[Row]:
    with cluster.devssh_job():
        number = cluster.run("login", "squeue", "--noheader", "--name=bench", "--format=%A")
        queue_for("alice", 499)
        size = bytes_from_controller("devssh-resolve", number)
        cluster.run("login", "scancel", "--me", "--state=PENDING")
    subprocess.run(["cluster-service", "reset"], check=True)
    yield Row("Bytes from the controller to resolve an id among 500 of one's own jobs",
              "under 20 KB", f"{size / 1000:.1f} KB", 0 < size < 20000)


def resolve() -> Iterator[Row]:
    with Path("/etc/slurm/slurm.conf").open("a") as conf:
        conf.write("MaxJobCount=20000\n")
    subprocess.run(["cluster-service", "reset"], check=True)
    queued = 0
    with cluster.devssh_job():
        for count in 10, 10000:
            queue_for("bob", count - queued)
            queued = count
            times = cluster.medians(201, cluster.timed("login", "squeue", "--me"),
                                    cluster.timed("login", "devssh-resolve", "bench"))
            yield ratio(f"Resolve among {count:,} queued jobs, against `squeue --me`", 1.0, *times)
    subprocess.run(["cluster-service", "reset"], check=True)


def running_steps() -> set[str]:
    steps = cluster.run("login", "squeue", "--steps", "--noheader", "--format=%i")
    return {step.partition(".")[2] for step in steps.split()}


def once_alone(*command: str) -> Callable[[], float]:
    """srun returns before its step has ended, and the next run should not pay for that."""

    def once() -> float:
        cluster.wait_until(lambda: running_steps() == {"batch", "0"})
        return cluster.timed("login", *command)()

    return once


@contextlib.contextmanager
def rank_on_every_node(task: str) -> Iterator[str]:
    """Yields the job's id, once each task has printed "begun"."""
    if int(cluster.run("login", "sinfo", "--noheader", "--summarize", "--format=%D").split()[0]) < NODES:
        subprocess.run(["add-nodes", str(NODES)], check=True)
    output = Path("/home/alice/ranks.out")
    output.unlink(missing_ok=True)
    with cluster.job("--devssh", f"--nodes={NODES}", f"--output={output}",
                     f"--wrap=srun {task}") as number:
        cluster.wait_until(lambda: output.exists() and output.read_text().count("begun") == NODES)
        yield number


def exec_all() -> Iterator[Row]:
    with rank_on_every_node("sh -c 'echo begun; exec sleep 3600'") as number:
        devssh = "devssh", "exec", "--all", number, "--"
        srun = "srun", "--overlap", f"--jobid={number}", f"--nodes={NODES}"
        for command in devssh, srun:
            assert len(set(cluster.run("login", *command, "hostname").splitlines())) == NODES
        times = cluster.medians(21, once_alone(*srun, "true"), once_alone(*devssh, "true"))
    yield ratio(f"`devssh exec --all` on {NODES} nodes, against `srun --overlap true`", 2.0, *times)


def stacks() -> Iterator[Row]:
    conda = f"{os.environ['CONDA_ENVIRONMENT']}/bin"
    program = 'import time; print("begun"); time.sleep(3600)'
    with rank_on_every_node(f"{conda}/python -uc '{program}'") as number:
        path = f"PATH={cluster.run('login', 'printenv', 'PATH')}:{conda}"
        ours = "env", path, "devssh", "stacks", number
        by_exec = ("env", path, "devssh", "exec", "--all", number, "--", "sh", "-c",
                   f"exec {conda}/py-spy dump --nonblocking --json --pid $DEVSSH_PID")
        assert cluster.run("login", *ours).startswith(f"{NODES} ranks: 0-{NODES - 1}\n    <module>")
        assert cluster.run("login", *by_exec).count("<module>") == NODES
        times = cluster.medians(21, once_alone(*by_exec), once_alone(*ours))
    yield ratio(f"`devssh stacks` on {NODES} nodes, against `exec --all` of py-spy", 1.25, *times)
