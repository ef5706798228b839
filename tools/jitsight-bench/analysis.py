#!/usr/bin/env python3
"""Measures what it costs to turn a perf.data into a profile.

    tools/jitsight-bench/analysis.py build
    tools/jitsight-bench/analysis.py build -- julia script.jl

Without a command, it shows how the cost grows with samples, functions and
objects. With one, it records that command, and compares with `samply import`.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple, Sequence, Union

Command = Sequence[Union[str, Path]]

STEP = """define void @%s() {
entry:
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  %%next = add i32 %%i, 1
  %%done = icmp eq i32 %%next, %d
  br i1 %%done, label %%end, label %%loop
end:
  ret void
}
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s of CPU, {self.megabytes:.0f} MB resident"


def cost_of(command: Command) -> Cost:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} has failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


class Bench:
    def __init__(self, build: Path, llvm: int, rounds: int, work: Path):
        self.jitsight = build.resolve() / "bin" / "jitsight"
        self.plugin = build.resolve() / "lib" / "jitsight-plugin.so"
        self.llvm = llvm
        self.rounds = rounds
        self.work = work
        self.samples = work / "perf.data"

    def record(self, command: Command, frequency: int = 999,
               add: str = "unwind") -> None:
        """With perf alone, since `jitsight record` would unwind the stacks."""
        self.samples.unlink(missing_ok=True)
        cost_of(["env", f"LD_PRELOAD={self.plugin}", "JITSIGHT=jitdump,image",
                 f"JITSIGHT_ADD={add}", f"JITSIGHT_DIR={self.work}",
                 "perf", "record", "-N", "-k1", "-e", "cpu-clock:u",
                 f"-F{frequency}", "--call-graph", "dwarf,32768",
                 "-o", self.samples, "--", *command])

    def least(self, command: Command) -> Cost:
        return min(cost_of(command) for _ in range(self.rounds))

    def analyse(self) -> Cost:
        return self.least([self.jitsight, "report", self.samples])

    def compare(self, command: Command) -> None:
        self.record(command)
        print(f"perf.data: {self.samples.stat().st_size / 1e6:.0f} MB")
        print(f"jitsight report: {self.analyse()}", flush=True)
        if shutil.which("samply"):
            cost = self.least(
                ["samply", "import", self.samples, "--save-only",
                 "-o", self.work / "samply.json"])
            print(f"samply import: {cost}", flush=True)
        else:
            print("samply is not in PATH")

    def program(self, functions: int, objects: int = 1) -> Command:
        """The functions share the same amount of work, however many."""
        names = [f"step{i}" for i in range(functions)]
        modules = [self.work / f"{i}.ll" for i in range(objects)]
        for i, module in enumerate(modules):
            module.write_text("".join(
                STEP % (name, 1_000_000_000 // functions)
                for name in names[i::objects]))
        main = self.work / "main.ll"
        main.write_text("".join(
            [f"declare void @{name}()\n" for name in names]
            + ["define i32 @main() {\n"]
            + [f"  call void @{name}()\n" for name in names]
            + ["  ret i32 0\n}\n"]))
        return [f"lli-{self.llvm}", "-O0",
                *(f"-extra-module={module}" for module in modules), main]

    def grow(self) -> None:
        def cost(what: str, factor: int) -> Cost:
            if what == "samples":
                self.record(self.program(10), frequency=1000 * factor)
            elif what == "functions":
                self.record(self.program(2000 * factor), add="ir-lines")
            else:
                self.record(self.program(300 * factor, 300 * factor),
                            add="ir-lines")
            # perf may lose samples, or take fewer than it is asked to.
            table = subprocess.check_output(
                [self.jitsight, "report", self.samples], text=True,
                stderr=subprocess.DEVNULL)
            result = self.analyse()
            print(f"  {table.split()[0]} samples: {result}", flush=True)
            return result

        for what in ("samples", "functions", "objects"):
            print(f"ten times the {what}")
            few, many = cost(what, 1), cost(what, 10)
            print(f"  {many.seconds / few.seconds:.1f} times the cost")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("command", nargs="*", help="what to record")
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--rounds", type=int, default=5,
                        help="the quickest of these counts")
    args = parser.parse_intermixed_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    with tempfile.TemporaryDirectory(prefix="jitsight-bench-") as work:
        bench = Bench(args.build, args.llvm, args.rounds, Path(work))
        if not bench.jitsight.exists():
            parser.error(f"{bench.jitsight} has not been built")
        if args.command:
            bench.compare(args.command)
        else:
            bench.grow()


if __name__ == "__main__":
    main()
