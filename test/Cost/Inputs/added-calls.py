"""added-calls.py PLUGIN: the system calls that each output adds to one link.

The process ends in _exit, so that no removal and no report is counted.
"""
import collections
import contextlib
import os
import re
import subprocess
import sys

MAIN = """
declare void @_exit(i32)
{declaration}
define i32 @main() {{
  {call}
  call void @_exit(i32 0)
  unreachable
}}"""
RESERVATION = r"mmap\(0x\w+, \d+, PROT_NONE, \S*MAP_NORESERVE"


def calls(output, file):
    text = MAIN.format(declaration="declare i32 @f1(i32)" * bool(file),
                       call="call i32 @f1(i32 0)" * bool(file))
    command = ["lli", "-load", sys.argv[1], f"-jitsight={output}"]
    command += [f"-extra-object={file}"] if file else []
    subprocess.run(["strace", "-f", "-e", "!brk,getrandom", "-o", "trace",
                    *command], input=text, text=True, check=True)
    with open("trace") as trace:
        rows = re.findall(rf"^(\d+) +(?!{RESERVATION})(\w+)\(",
                          trace.read(), re.M)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(f"/tmp/perf-{rows[0][0]}.map")
    return collections.Counter(name for _, name in rows)


FILES = {"one function": "one.o", "300 functions": "many.o"}
plain = {file: calls("none", file) for file in (None, *FILES.values())}
for output in "stats", "perf-map", "jitdump":
    at_start = calls(output, None) - plain[None]
    for title, file in FILES.items():
        added = calls(output, file) - plain[file] - at_start
        print(f"{output}, {title}:", *sorted(added.elements()) or ["none"])
