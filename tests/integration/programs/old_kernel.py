"""Usage, as root: old_kernel.py COMMAND...

Becomes COMMAND, for which every system call newer than Linux 4.18 fails with ENOSYS.
"""
import ctypes
import errno
import os
import struct
import sys

# Calls since 5.1 have the same numbers on every architecture, and 4.19 to 5.0 added none.
FIRST_NEW_CALL = 424
LOAD_NUMBER, JUMP_IF_AT_LEAST, RETURN = 0x20, 0x35, 0x06
FAIL, ALLOW = 0x00050000, 0x7FFF0000
PR_SET_SECCOMP, MODE_FILTER = 22, 2

instructions = [
    (LOAD_NUMBER, 0, 0, 0),
    (JUMP_IF_AT_LEAST, 0, 1, FIRST_NEW_CALL),
    (RETURN, 0, 0, FAIL | errno.ENOSYS),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
program = struct.pack("HP", len(instructions), ctypes.addressof(code))
if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_SECCOMP, ctypes.c_ulong(MODE_FILTER), program) != 0:
    sys.exit(f"cannot install the filter: {os.strerror(ctypes.get_errno())}")
os.execvp(sys.argv[1], sys.argv[1:])
