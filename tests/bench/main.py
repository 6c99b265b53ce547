"""Runs the measures that are named, or all. Start it with tests/bench/run."""

import sys

import connections
import jobs
from report import HEADING

MEASURES = {
    measure.__name__: measure
    for measure in (connections.first_login, connections.connect, connections.repeat,
                    connections.copy, connections.pass_fd, connections.relay, connections.echo,
                    connections.processes, jobs.start, jobs.step, jobs.finish, jobs.rpcs,
                    jobs.publish, jobs.idle, jobs.resolve_id, jobs.resolve, jobs.exec_all,
                    jobs.stacks)
}


def main(names: list[str]) -> None:
    if unknown := set(names) - MEASURES.keys():
        sys.exit(f"there is no measure {unknown.pop()}; choose among: {' '.join(MEASURES)}")
    connections.set_up()
    print(HEADING)
    # exec_all and stacks come last, since the nodes that they add stay.
    for name in sorted(set(names), key=list(MEASURES).index) or MEASURES:
        for row in MEASURES[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
