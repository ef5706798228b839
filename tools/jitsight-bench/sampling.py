#!/usr/bin/env python3
"""Measures the CPU time that each of `record`'s samplers adds while it runs.

    tools/jitsight-bench/sampling.py build

A program with a full stack frame reads the clock in a loop, and adds up the
short gaps in which it did not run. Unlike the difference of two run times,
that does not drift with the machine. The time of jitsight and perf is read
beside it.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import List, Tuple

PROGRAM = r"""
#include <stdio.h>
#include <time.h>

static long now(clockid_t Clock) {
  struct timespec T;
  clock_gettime(Clock, &T);
  return T.tv_sec * 1000000000 + T.tv_nsec;
}

int main(void) {
  volatile long Frame[WORDS];
  for (int I = 0; I < WORDS; ++I)
    Frame[I] = now(CLOCK_MONOTONIC);
  puts("ready"), fflush(stdout), getchar();
  long Ran = 0, Stopped = 0;
  for (long Last = now(CLOCK_MONOTONIC), Next; Ran < 1000000000; Last = Next) {
    long Gap = (Next = now(CLOCK_MONOTONIC)) - Last;
    // A longer gap is another process's turn.
    Ran += Gap < 1000 ? Gap : 0;
    Stopped += Gap >= 1000 && Gap < 200000 ? Gap : 0;
  }
  printf("%f\n", (double)Stopped / Ran), fflush(stdout), getchar();
}
"""


def recorder_seconds(pid: int) -> float:
    """The CPU time of a jitsight and of its perf."""
    pids = [pid]
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            status = Path(f"/proc/{name}/status").read_text()
        except OSError:
            continue
        if f"PPid:\t{pid}\n" in status and status.startswith("Name:\tperf"):
            pids.append(int(name))
    # This is what clock_getcpuclockid() gives.
    return sum(time.clock_gettime(~each << 3 | 2) for each in pids)


def measure(command: List[str]) -> Tuple[float, float]:
    """The shares that are added in the program, and beside it."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1,
                          stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        if not child.stdout.readline():
            raise SystemExit(f"{command} has failed")
        before = recorder_seconds(child.pid)
        child.stdin.write("\n")
        inside = float(child.stdout.readline())
        return inside, recorder_seconds(child.pid) - before


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--stack", type=int, default=16, metavar="KIB",
                        help="the size of the program's stack (default: 16)")
    args = parser.parse_args()
    if args.rounds < 1 or args.stack < 1:
        parser.error("--rounds and --stack must be at least 1")

    with tempfile.TemporaryDirectory(prefix="jitsight-bench-") as work:
        program = f"{work}/program"
        subprocess.run(["cc", "-O2", "-xc", "-", "-o", program,
                        f"-DWORDS={128 * args.stack}"],
                       input=PROGRAM, text=True, check=True)
        for sampler in ("timer", "perf"):
            record = [str(args.build / "bin/jitsight"), "record", "-o",
                      f"{work}/recording", "--sampler", sampler, program]
            inside, beside = [], []
            for _ in range(args.rounds):
                alone, sampled = measure([program]), measure(record)
                inside.append(sampled[0] - alone[0])
                beside.append(sampled[1])
            print(f"{sampler}: {statistics.median(inside):.2%} in the "
                  f"program, {statistics.median(beside):.2%} beside it",
                  flush=True)


if __name__ == "__main__":
    main()
