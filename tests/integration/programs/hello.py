#!/usr/bin/env python3
"""A client for the hello of common/auth/hello.h, which can get one part of it wrong.

Prints the server's last answer, and then what follows: "ssh" or "closed".
"""

import argparse
import os
import secrets
import socket
import subprocess
import sys

TAG = "devssh-1"


def sign(statement: str) -> str:
    return subprocess.check_output(["munge"], input=statement, text=True).strip()


def decode(credential: str) -> str:
    command = ["unmunge", "--metadata=/dev/null"]
    return subprocess.check_output(command, input=credential, text=True)


class Connection:
    def __init__(self, endpoint: str) -> None:
        host, port = endpoint.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=30)
        self.nonce = secrets.token_hex(16)
        self.server_nonce = ""

    def send(self, line: str) -> None:
        self.socket.sendall(f"{line}\n".encode())

    def receive(self) -> str:
        """Reads no further than the newline, since SSH may follow. Empty once closed."""
        line = b""
        try:
            while (byte := self.socket.recv(1)) not in (b"", b"\n"):
                line += byte
        except ConnectionResetError:
            pass
        return line.decode()

    def open(self, purpose: str = "ssh") -> None:
        self.send(f"{TAG} {self.nonce} {purpose}")
        tag, self.server_nonce = self.receive().split(" ", 1)
        assert tag == TAG, f"the server said: {tag} {self.server_nonce}"

    def statement(self, job: int, /, **changes: str) -> str:
        parts = {
            "side": "client",
            "job": str(job),
            "client_nonce": self.nonce,
            "server_nonce": self.server_nonce,
            "client_end": "%s:%d" % self.socket.getsockname(),
            "server_end": "%s:%d" % self.socket.getpeername(),
            "purpose": "ssh",
        }
        assert changes.keys() <= parts.keys()
        return " ".join([TAG, *(parts | changes).values()])


def earlier_hello(endpoint: str, job: int, nonce: str) -> tuple[str, str]:
    """Returns both credentials of a good hello on a connection of its own."""
    earlier = Connection(endpoint)
    earlier.nonce = nonce
    earlier.open()
    ours = sign(earlier.statement(job))
    earlier.send(ours)
    theirs = earlier.receive()
    assert theirs.startswith("MUNGE:"), theirs
    return ours, theirs


def credential(connection: Connection, args: argparse.Namespace) -> str:
    if args.send == "replayed":
        return earlier_hello(args.endpoint, args.job, connection.nonce)[0]
    if args.send == "reflected":
        return earlier_hello(args.endpoint, args.job, connection.nonce)[1]
    if args.send not in ("signed", "spent"):
        return str(args.send)
    signed = sign(connection.statement(args.job, **dict(args.change)))
    if args.send == "spent":
        decode(signed)
    return signed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endpoint", metavar="NODE:PORT")
    parser.add_argument("job", type=int)
    parser.add_argument("--purpose", default="ssh")
    parser.add_argument("--opening", help="send just this, with no newline added")
    parser.add_argument("--change", nargs=2, action="append", default=[],
                        metavar=("PART", "VALUE"), help="sign this in place of the truth")
    parser.add_argument("--send", default="signed",
                        help="signed, spent (decoded once), replayed, reflected, nothing, or a text")
    parser.add_argument("--relay", action="store_true", help="go on as a ProxyCommand")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    connection = Connection(args.endpoint)
    if args.opening is not None:
        connection.socket.sendall(args.opening.encode())
    else:
        connection.open(args.purpose)
        if args.send != "nothing":
            connection.send(credential(connection, args))

    answer = connection.receive()
    if answer.startswith("MUNGE:"):
        assert decode(answer) == connection.statement(args.job, side="server")
        answer = "proved"
    print(answer, file=sys.stderr if args.relay else sys.stdout, flush=True)

    if args.relay:
        connection.socket.setblocking(True)
        connection.socket.set_inheritable(True)
        os.execvp("socat", ["socat", "-", f"FD:{connection.socket.fileno()}"])
    if not answer.startswith("refused "):
        connection.send("SSH-2.0-test\r")
    rest = connection.receive()
    print("ssh" if rest.startswith("SSH-2.0-") else rest or "closed")


if __name__ == "__main__":
    main()
