"""Usage: slow_stream.py send|receive tcp|udp PORT

A slow download on loopback, of 2 KB a second. It is kept in memory, and /proc/PID/io counts no recv().
"""

import socket
import sys
import time

role, protocol, port = sys.argv[1:]
address = ("127.0.0.1", int(port))
stream = socket.socket(type=socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM)

if role == "receive":
    stream.bind(address)
    if protocol == "tcp":
        stream.listen()
        stream = stream.accept()[0]
    while stream.recv(4096):
        pass
else:
    while True:
        try:
            stream.connect(address)
            while True:
                stream.send(bytes(1000))
                time.sleep(0.5)
        except ConnectionRefusedError:
            time.sleep(0.1)
