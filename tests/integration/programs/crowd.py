#!/usr/bin/env python3
"""Opens many connections to a job's server, sends the same on each, and stalls."""

import argparse
import contextlib
import resource
import signal
import socket

BANNER = b"SSH-2.0-stalled\r\n"
HELLO = b"devssh-1 " + b"0" * 32 + b" ssh\n"
OPENINGS = {
    "silent": b"",
    "banner": BANNER,
    # Nearly as much as the server lets lie unread, as the start of a packet that never ends.
    "packet": BANNER + (32764).to_bytes(4, "big") + bytes(16000),
    "hello": HELLO,
    "credential": HELLO,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endpoint", metavar="NODE:PORT")
    parser.add_argument("count", type=int)
    parser.add_argument("opening", choices=OPENINGS)
    args = parser.parse_args()
    host, port = args.endpoint.split(":")

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    connections = []
    for _ in range(args.count):
        connections.append(socket.create_connection((host, int(port)), timeout=30))
        # The server may have dropped it already.
        with contextlib.suppress(ConnectionError):
            connections[-1].sendall(OPENINGS[args.opening])
            if args.opening == "credential":
                connections[-1].recv(1024)
                connections[-1].sendall(b"MUNGE:none:\n")
    print(f"{len(connections)} connected", flush=True)
    signal.pause()


if __name__ == "__main__":
    main()
