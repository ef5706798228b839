"""Writes a recording from stacks in text.

usage: stacks-to-recording.py STACKS FOLDER

A line is a number of samples, a tab, and frames from the outermost on, with
" > " between them. A frame is "NAME", "NAME @FILE:LINE" or
"NAME @FILE:~NEAREST-LINE". It is JIT code, unless it starts with "LIBRARY!"
or, for inlined code, with "+". A function's name may be followed by " ::" and
the types from its debug info.
"""
import json
import sys
from pathlib import Path

MS = 1_000_000
names = "threads objects functions places frames nodes stacks samples".split()
tables = {name: {} for name in names}
nearest, types = set(), {}


def add(table, *row):
    return tables[table].setdefault(row, len(tables[table]))


def add_function(text):
    library, _, name = text.rpartition(".so!")
    name, _, arguments = name.partition(" ::")
    index = add(
        "functions", name, "", "", library and library + ".so",
        0 if library else 100 + len(arguments), not library, False,
        -1, 0, 62, "", (), ())
    if arguments:
        types[index] = arguments
    return index


add("places", "", "", 0)
thread = add("threads", 1, 1, "main", "main")
for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    count, stack = line.split("\t")
    node = function = -1
    for frame in stack.split(" > "):
        name, _, where = frame.partition(" @")
        file, _, number = where.rpartition(":")
        if not name.startswith("+"):
            function = add_function(name)
        place = add("places", name[1:] * name.startswith("+"), file,
                    int(number.lstrip("~") or 0))
        if number.startswith("~"):
            nearest.add(place)
        node = add("nodes", add("frames", function, 0, place), node)
    for _ in range(int(count)):
        add("samples", len(tables["samples"]) * MS, MS, thread,
            add("stacks", node, 0))

folder = Path(sys.argv[2])
folder.mkdir()
(folder / "recording.json").write_text(
    '{"format": "jitsight-recording", "version": 2}')
profile = {name: [cell for row in rows for cell in row]
           for name, rows in tables.items()}
profile.update(version=2, command="host", event="cpu-clock", sources={},
               nearest_places=sorted(nearest), function_types=types)
(folder / "profile.json").write_text(json.dumps(profile))
