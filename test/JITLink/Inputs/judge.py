"""Runs a graph-host alone and with a plugin, and holds the dump to the host.

    judge.py [--lines FILE] PLUGIN COMMAND...

The host must do as it does alone. Each function in the dump that the host has
looked up must be at an address that its lookup gave, and there once. Prints
the warnings, the other names, and how many lookups have their record.
"""
import argparse
import collections
import glob
import os
import re
import shutil
import subprocess

parser = argparse.ArgumentParser()
parser.add_argument("--lines", help="each such function has lines in this")
parser.add_argument("plugin")
parser.add_argument("command", nargs=argparse.REMAINDER)
args = parser.parse_args()


def run(**variables):
    result = subprocess.run(args.command, capture_output=True, text=True,
                            env={**os.environ, **variables})
    errors = result.stderr.splitlines()
    warnings = [line for line in errors if line.startswith("jitsight: ")]
    behaviour = (result.returncode,
                 sorted(re.sub(r"0x\w+", "", result.stdout).splitlines()),
                 [line for line in errors if line not in warnings])
    return behaviour, result.stdout, warnings


folder = os.environ["JITSIGHT_DIR"]
shutil.rmtree(folder, ignore_errors=True)
os.mkdir(folder)
alone, _, _ = run()
observed, printed, warnings = run(LD_PRELOAD=args.plugin)
assert observed == alone and alone[0] == 3, (alone, observed)

lookups = collections.Counter(
    (int(address, 16), name)
    for address, name in re.findall(r"^(0x\w+) (.*)$", printed, re.M))
names = {name for _, name in lookups}
records, others = collections.Counter(), set()
for dump in glob.glob(f"{folder}/*/jit-*.dump"):
    subprocess.run(["jitsight", "verify", dump], check=True,
                   stdout=subprocess.DEVNULL)
    before = ""
    for line in subprocess.check_output(["jitsight", "dump", dump],
                                        text=True).splitlines():
        load = re.match(r"load .* address=(\w+) .* name=(.*)", line)
        if load and load[2] in names:
            records[int(load[1], 16), load[2]] += 1
            assert not args.lines or args.lines in before, (line, before)
        elif load:
            others.add(load[2])
        before = "" if load else before + line

assert not records - lookups, records - lookups
print(*warnings, sep="\n", end="\n" * bool(warnings))
print("others:", *sorted(others))
print(sum(records.values()), "of", sum(lookups.values()), "recorded")
