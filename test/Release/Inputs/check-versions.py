"""check-versions.py FOLDER

Fails if an ELF file below it needs a symbol version that manylinux_2_28 lacks.
"""
import re
import subprocess
import sys
from pathlib import Path

NEWEST = {"GLIBC": (2, 28), "GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11),
          "GCC": (7, 0, 0)}

files = [file for file in Path(sys.argv[1]).rglob("*")
         if file.is_file() and file.read_bytes().startswith(b"\x7fELF")]
for file in files:
    text = subprocess.check_output(["llvm-objdump", "-p", file], text=True)
    needed = re.findall(rf" ({'|'.join(NEWEST)})_(\S+)$",
                        text.partition("Version References:")[2], re.M)
    assert needed, file
    for family, version in needed:
        assert tuple(map(int, version.split("."))) <= NEWEST[family], \
            f"{file} needs {family}_{version}"
print(len(files), "files")
