"""Usage: debug_client.py PORT FILE LINE VARIABLE

Listens for a program as an editor does, by the Debug Adapter Protocol, and prints VARIABLE at a
breakpoint. It lets the program go on once the file "go-on" exists.
"""

import itertools
import json
import os
import subprocess
import sys
import time
from http.client import parse_headers


class Debugger:
    def __init__(self) -> None:
        command = [sys.executable, "-m", "debugpy.adapter"]
        self.adapter = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers = itertools.count(1)
        self.received: list[dict] = []

    def send(self, command: str, **arguments: object) -> int:
        number = next(self.numbers)
        request = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(request).encode()
        self.adapter.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.adapter.stdin.flush()
        return number

    def wait_for(self, key: str, value: object) -> dict:
        """Returns the body of the first message with that field, however early it came."""
        while not (found := [each for each in self.received if each.get(key) == value]):
            length = int(parse_headers(self.adapter.stdout)["Content-Length"])
            self.received.append(json.loads(self.adapter.stdout.read(length)))
        if not found[0].get("success", True):
            sys.exit(f"refused: {found[0]}")
        return found[0].get("body", {})

    def ask(self, command: str, **arguments: object) -> dict:
        return self.wait_for("request_seq", self.send(command, **arguments))


def main(port: str, file: str, line: str, variable: str) -> None:
    debugger = Debugger()
    debugger.ask("initialize", adapterID="python", linesStartAt1=True, pathFormat="path")
    # This is answered only after configurationDone.
    debugger.send("attach", justMyCode=True, listen={"host": "127.0.0.1", "port": int(port)})
    debugger.wait_for("event", "debugpyWaitingForServer")
    print("listening", flush=True)
    debugger.wait_for("event", "initialized")
    debugger.ask("setBreakpoints", source={"path": file}, breakpoints=[{"line": int(line)}])
    debugger.ask("configurationDone")

    thread = debugger.wait_for("event", "stopped")["threadId"]
    frame = debugger.ask("stackTrace", threadId=thread)["stackFrames"][0]
    value = debugger.ask("evaluate", expression=variable, frameId=frame["id"])["result"]
    print(f"line {frame['line']}: {variable} = {value}", flush=True)
    while not os.path.exists("go-on"):
        time.sleep(0.05)
    debugger.send("continue", threadId=thread)
    debugger.wait_for("event", "terminated")


main(*sys.argv[1:])
