"""Runs a command as a default container would.

    contained.py [--refuse=CALL] COMMAND...

perf_event_open fails with EPERM, as does CALL. The command has no
capabilities, and finds no perf in its PATH.
"""
import ctypes
import os
import platform
import shutil
import struct
import sys

NUMBERS = {
    "x86_64": {"perf_event_open": 298, "process_vm_readv": 310},
    "aarch64": {"perf_event_open": 241, "process_vm_readv": 270},
}[platform.machine()]
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
REFUSE, ALLOW = 0x50001, 0x7fff0000
SET_SECCOMP, DROP_CAPABILITY, NO_NEW_PRIVILEGES = 22, 24, 38


def hide_perf():
    """Puts a folder of links in the place of each that has a perf."""
    folders = os.environ["PATH"].split(os.pathsep)
    for index, folder in enumerate(folders):
        if not shutil.which("perf", path=folder):
            continue
        links = os.path.join(os.environ["TMPDIR"], "without-perf",
                             os.path.realpath(folder).replace("/", "-"))
        os.makedirs(links, exist_ok=True)
        for name in set(os.listdir(folder)) - {"perf", *os.listdir(links)}:
            try:
                os.symlink(os.path.join(folder, name),
                           os.path.join(links, name))
            except FileExistsError:
                pass  # Another test is at it too.
        folders[index] = links
    os.environ["PATH"] = os.pathsep.join(folders)


command, calls = sys.argv[1:], ["perf_event_open"]
if command[0].startswith("--refuse="):
    calls.append(command.pop(0).split("=")[1])
rules = [(LOAD, 0, 0, 0)]
for call in calls:
    rules += [(JUMP_IF_EQUAL, 0, 1, NUMBERS[call]), (RETURN, 0, 0, REFUSE)]
rules.append((RETURN, 0, 0, ALLOW))
code = ctypes.create_string_buffer(
    b"".join(struct.pack("HBBI", *rule) for rule in rules))

hide_perf()
prctl = ctypes.CDLL(None).prctl
for capability in range(64):
    prctl(DROP_CAPABILITY, capability, 0, 0, 0)
program = struct.pack("HP", len(rules), ctypes.addressof(code))
if prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) or prctl(SET_SECCOMP, 2, program):
    sys.exit("cannot install a seccomp filter")
# Python ignores these two.
os.execvp("env", ["env", "--default-signal=PIPE,XFSZ", *command])
