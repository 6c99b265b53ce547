"""Usage: borrow.py SOCKET PROGRAM [ARGUMENT...]

Sends the request of common/proto/lend.h with none of devssh-lend's own checks.
"""

import os
import socket
import struct
import sys


def as_list(words: list[str]) -> int:
    fd = os.memfd_create("list")
    os.write(fd, b"".join(os.fsencode(word) + b"\0" for word in words))
    return fd


with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
    server.connect("\0" + sys.argv[1])
    fds = [0, 1, 2, as_list(sys.argv[2:]), as_list(["PATH=/bin"])]
    try:
        socket.send_fds(server, [struct.pack("II", 1, 2 ** len(fds) - 1)], fds)
        answer = server.recv(64)
    except ConnectionError:
        answer = b""
if not answer:
    sys.exit("the server hung up")
sys.exit(os.waitstatus_to_exitcode(struct.unpack("IIi", answer)[2]))
