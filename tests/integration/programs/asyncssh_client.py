"""Usage: asyncssh_client.py key|keyless HOST COMMAND LOCAL REMOTE

Uploads LOCAL as REMOTE, runs COMMAND, and passes on its output and status.
"""

import asyncio
import sys

import asyncssh


async def main(how: str, host: str, command: str, local: str, remote: str) -> int:
    options = {"client_keys": None} if how == "keyless" else {}
    async with asyncssh.connect(host, **options) as connection:
        async with connection.start_sftp_client() as sftp:
            await sftp.put(local, remote)
        result = await connection.run(command)
        print(result.stdout, end="")
        return result.exit_status


sys.exit(asyncio.run(main(*sys.argv[1:])))
