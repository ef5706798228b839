"""Sums up the folded stacks of deep.c that end in work(), on standard input.

Prints each distinct pair of an outermost frame and a depth of recursion.
"""
import sys

stacks = [line.rsplit(" ", 1)[0].split(";") for line in sys.stdin]
for root, depth in {(stack[0], stack.count("large") + stack.count("small"))
                    for stack in stacks if stack[-1] == "work"}:
    print(f"{root}: {depth}")
