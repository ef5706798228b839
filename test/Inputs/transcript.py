"""Runs the commands in a file, and compares all that they print with its text.

    transcript.py FILE [--update]

A line that starts with "$ " is a command. Its output and its errors follow it,
up to the next command or the next line that starts with "# ". A status other
than 0 is shown as "[status N]". --update rewrites the file instead.
"""
import difflib
import re
import subprocess
import sys
from pathlib import Path


def run(match):
    result = subprocess.run(match[1], shell=True, encoding="utf-8",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    status = f"[status {result.returncode}]\n" if result.returncode else ""
    gap = "\n" if match[0].endswith("\n\n") else ""
    return f"$ {match[1]}\n{result.stdout}{status}{gap}"


file = Path(sys.argv[1])
expected = file.read_text(encoding="utf-8")
actual = re.sub(r"^\$ (.*)\n(?:(?![$#] ).*\n)*", run, expected, flags=re.M)
if sys.argv[2:] == ["--update"]:
    file.write_text(actual, encoding="utf-8")
elif actual != expected:
    sys.stdout.writelines(difflib.unified_diff(
        expected.splitlines(True), actual.splitlines(True), str(file), "now"))
    sys.exit(1)
