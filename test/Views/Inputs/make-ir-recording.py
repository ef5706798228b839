"""Writes a recording in which each of some processes ran one small function.

usage: make-ir-recording.py FOLDER PID:OFFSET:SAMPLES...

Each process has its own copy of the IR. The divide and the add are inlined
from a library whose source is not at hand.
"""
import base64
import json
import sys
from pathlib import Path

MS = 1_000_000
IR = "define @scan\n%q = udiv\n%s = add\nbr i1 %odd\n%t = xor\n%n = sub\n"
# By offset: the instruction, and its line.
CODE = {
    0: ("f7f1", 2),  # divl %ecx
    2: ("01c3", 3),  # addl %eax, %ebx
    4: ("7402", 4),  # je 8
    6: ("31c3", 5),  # xorl %eax, %ebx
    8: ("ffcec3", 6),  # decl %esi, retq
}
folder = Path(sys.argv[1])
names = "threads objects functions places frames nodes stacks samples".split()
tables = {name: [] for name in names}
sources = {}


def add(table, *row):
    tables[table].append(row)
    return len(tables[table]) - 1


add("places", "", "", 0)
inlined = [add("places", "op", "./int.jl", 9)]
code = bytes.fromhex("".join(text for text, _ in CODE.values()))
for argument in sys.argv[2:]:
    pid, offset, count = map(int, argument.split(":"))
    file = f"/{folder}/jit/jitted-{pid}-x/ir-q-1234.ll"
    sources[file] = IR
    chains = {
        at: [add("places", "", file, line)] + inlined * (at < 4)
        for at, (_, line) in CODE.items()
    }
    spans = [cell for span in chains.items() for cell in span]
    scan = add(
        "functions",
        *["scan", "", "", "q", len(code), True, False, -1, 0x1000, 62],
        *[base64.b64encode(code).decode(), spans, []],
    )
    node = -1
    for place in chains[offset]:
        node = add("nodes", add("frames", scan, offset, place), node)
    stack = add("stacks", node, 0)
    thread = add("threads", pid, pid, "db", "db")
    for _ in range(count):
        add("samples", len(tables["samples"]) * MS, MS, thread, stack)

folder.mkdir()
(folder / "recording.json").write_text(
    '{"format": "jitsight-recording", "version": 2}'
)
profile = {"version": 2, "command": "db", "event": "cpu-clock"}
for name, rows in tables.items():
    profile[name] = [cell for row in rows for cell in row]
(folder / "profile.json").write_text(
    json.dumps({**profile, "sources": sources})
)
