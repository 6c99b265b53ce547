"""Usage: paramiko_client.py key|keyless HOST COMMAND LOCAL REMOTE

Uploads LOCAL as REMOTE, runs COMMAND, and passes on its output and status.
"""

import sys
from pathlib import Path

import paramiko
from paramiko.auth_strategy import AuthStrategy, NoneAuth


class Keyless(AuthStrategy):
    def get_sources(self):
        yield NoneAuth(self.ssh_config["user"])


def main(how: str, host: str, command: str, local: str, remote: str) -> int:
    stanza = paramiko.SSHConfig.from_path(Path.home() / ".ssh/config").lookup(host)
    with paramiko.SSHClient() as client:
        client.load_system_host_keys()
        client.connect(
            stanza["hostkeyalias"],
            username=stanza["user"],
            sock=paramiko.ProxyCommand(stanza["proxycommand"]),
            auth_strategy=Keyless(stanza) if how == "keyless" else None,
        )
        client.open_sftp().put(local, remote)
        _, output, _ = client.exec_command(command)
        sys.stdout.buffer.write(output.read())
        return output.channel.recv_exit_status()


sys.exit(main(*sys.argv[1:]))
