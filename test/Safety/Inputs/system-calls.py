"""system-calls.py DOC CLANG ROW...: prints the numbers of the system calls in
the rows of DOC's table that have one of these words in their first column."""
import re
import subprocess
import sys

doc, clang, *rows = sys.argv[1:]
with open(doc, encoding="utf-8") as file:
    section = file.read().split("# Sandboxes")[1].split("\n#")[0]
table = re.findall(r"^\| (.*?) \| (`.*`) \|$", section, re.M)
names = set()
for row in rows:
    [calls] = [calls for title, calls in table
               if row in re.findall(r"[\w-]+", title)]
    names.update(re.findall(r"`(\w+)`", calls))

macros = subprocess.check_output(
    [clang, "-E", "-dM", "-xc", "-include", "sys/syscall.h", "/dev/null"],
    text=True)
values = dict(re.findall(r"#define (__NR\w+) (\w+)", macros))
for name in sorted(names):
    value = values.get(f"__NR_{name}") or values[f"__NR_{name}at"]
    print(values.get(value, value))
