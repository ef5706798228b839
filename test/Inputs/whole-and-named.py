"""Judges the output of `jitsight report --folded`, on standard input.

    whole-and-named.py [NAME...]

Of the samples in JIT code, 99.5% must have a name, and 99% a whole stack. Each
NAME is a pattern for some function that they are in.
"""
import re
import sys

total = unnamed = cut = 0
functions = set()
for line in sys.stdin:
    stack, weight = line.rsplit(" ", 1)
    leaf = [frame for frame in stack.split(";") if frame[-4:] != "_[i]"][-1]
    if leaf.endswith("_[j]"):
        functions.add(leaf[:-4])
        total += int(weight)
        unnamed += int(weight) * leaf.startswith("[unnamed")
        cut += int(weight) * stack.startswith("[cut")

assert total, "no sample has JIT code"
print(f"{1 - unnamed / total:.2%} named, {1 - cut / total:.2%} whole")
assert unnamed <= total * 0.005 and cut <= total * 0.01
for pattern in sys.argv[1:]:
    assert any(re.fullmatch(pattern, name) for name in functions), functions
