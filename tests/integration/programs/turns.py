#!/usr/bin/env python3
"""Sends keystrokes, bulk data and pauses to a command, which must echo each before the next."""

import os
import select
import subprocess
import sys
import threading

PAUSE = 0
SIZES = [1, 5 << 20, 1, PAUSE, 1, 5 << 20, PAUSE, 20000, 1]


def main() -> None:
    echo = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert echo.stdin and echo.stdout
    keys = echo.stdin

    def send(piece: bytes) -> None:
        keys.write(piece)
        keys.flush()

    for size in SIZES:
        if size == PAUSE:
            assert not select.select([echo.stdout], [], [], 0.2)[0], "more came back than was sent"
            continue
        piece = os.urandom(size)
        sender = threading.Thread(target=send, args=[piece])
        sender.start()
        assert echo.stdout.read(size) == piece, f"{size} bytes came back changed"
        sender.join()
    keys.close()
    sys.exit(echo.wait())


if __name__ == "__main__":
    main()
