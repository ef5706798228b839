#!/usr/bin/env python3
"""Checks that each folder includes only from the folders that it may use.

    tools/dev/check-layers.py [CHECKOUT]
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = "lib"
COMMAND = "tools/jitsight"

# A folder may use those before it.
ORDER = {
    LIBRARY: ["Support", "Model", "Format", "Object", "Core", "Output",
              "Runtime", "Capture", "API", "Loader", "Sampler"],
    COMMAND: ["Support", "Languages", "Verify", "Code", "Size", "Symbolize",
              "Perf", "Unwind", "Profile", "Analysis", "Launch", "Store",
              "Views", "Export", "Commands"],
}
# Another copy of the library may own the recorder, so only Runtime touches it.
BEHIND_RUNTIME = {"Core", "Output"}
# The command has no recorder. It reads files, and must agree with the library
# on the settings and on what is needed of a host.
FOR_THE_COMMAND = {"Support", "Model", "Format", "Object", "Core/Settings.h",
                   "Capture/HostLLVM.h", "Sampler/Mailbox.h"}

INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


def may_use(tree: str, folder: str, home: str, header: Path) -> bool:
    other = header.parts[0]
    if tree != home:
        return tree == COMMAND and bool({other, str(header)} & FOR_THE_COMMAND)
    place = ORDER[tree].index
    if tree == LIBRARY and other in BEHIND_RUNTIME \
            and place(folder) > place("Runtime"):
        return False
    return other in ORDER[tree] and place(other) <= place(folder)


def faults_in(top: Path, tree: str, file: Path) -> Iterator[str]:
    shown = file.relative_to(top)
    folder = file.relative_to(top / tree).parts[0]
    if folder not in ORDER[tree]:
        yield f"{shown}: is in none of the folders {', '.join(ORDER[tree])}"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        header = Path(match[1])
        home = next((t for t in (tree, *ORDER) if (top / t / header).exists()),
                    None)
        if ".." in header.parts:
            yield f"{shown}:{number}: name {header} from the top of its tree"
        elif home and not may_use(tree, folder, home, header):
            yield f"{shown}:{number}: {folder} may not include {home}/{header}"


def main() -> int:
    top = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2]
    faults = [fault for tree in ORDER
              for file in sorted((top / tree).rglob("*"))
              if file.suffix in (".cpp", ".h", ".def")
              for fault in faults_in(top, tree, file)]
    for fault in faults:
        print(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
