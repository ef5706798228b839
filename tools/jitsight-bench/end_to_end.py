#!/usr/bin/env python3
"""Measures whole runs of lli with and without JITSight.

    tools/jitsight-bench/end_to_end.py build

`program` compiles and runs Program.cpp from IR. `code` runs the example, which
spends nearly all of its time in JIT'd code. `report` times the way from the
end of a recording of 10,000 functions to a first report. `start` times
`jitsight --version`; name an unpacked release as the folder to time that.
"""

import argparse
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Dict, List, Union

HERE = Path(__file__).resolve().parent
FUNCTIONS = 10_000

Command = List[Union[str, Path]]


class Bench:
    def __init__(self, build: Path, llvm: int, work: Path) -> None:
        self.plugin = build.resolve() / "lib" / "jitsight-plugin.so"
        self.command = build.resolve() / "bin" / "jitsight"
        self.lli = f"lli-{llvm}"
        self.clang = f"clang-{llvm}"
        self.work = work

    def run(self, command: Command) -> str:
        # perf keeps its cache below HOME.
        env = dict(os.environ, HOME=str(self.work / "run"),
                   JITSIGHT_DIR=str(self.work / "run"))
        return subprocess.run(command, cwd=self.work / "run", env=env,
                              check=True, capture_output=True,
                              text=True).stdout

    def start_afresh(self) -> None:
        shutil.rmtree(self.work / "run", ignore_errors=True)
        (self.work / "run").mkdir()

    def compile(self, source: Path, *flags: str) -> Path:
        self.start_afresh()
        output = self.work / (source.stem + ".bc")
        self.run([self.clang, "-g", "-c", "-emit-llvm", *flags, source,
                  "-o", output])
        return output

    def lli_command(self, outputs: str, module: Path) -> Command:
        load = ["-load", str(self.plugin), f"-jitsight={outputs}"]
        return [self.lli, *(load if outputs else []), module]

    def cpu_seconds(self, outputs: str, module: Path) -> float:
        def used() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        self.start_afresh()
        before = used()
        self.run(self.lli_command(outputs, module))
        return used() - before

    def compare(self, module: Path, rounds: int) -> None:
        """Prints the median of the ratios within each round."""
        outputs = ["", "jitdump", "image"]
        times: Dict[str, List[float]] = {name: [] for name in outputs}
        for _ in range(rounds):
            outputs.append(outputs.pop(0))
            for name in outputs:
                times[name].append(self.cpu_seconds(name, module))
        print(f"  without: {statistics.median(times['']):.3f} s of CPU")
        for name in ("jitdump", "image"):
            added = sorted(ours / bare - 1
                           for ours, bare in zip(times[name], times[""]))
            # The ranks that hold the true median with 95% confidence.
            low = max(0, int(rounds / 2 - 0.98 * rounds ** 0.5) - 1)
            print(f"  {name}: {statistics.median(added):+.1%} "
                  f"({added[low]:+.1%} to {added[-1 - low]:+.1%})")

    def program(self, rounds: int) -> None:
        self.compare(self.compile(HERE / "Program.cpp", "-O2"), rounds)

    def code(self, rounds: int) -> None:
        demo = HERE.parent.parent / "docs" / "examples" / "demo.c"
        self.compare(self.compile(demo, "-O2"), rounds)

    def start(self, rounds: int) -> None:
        def milliseconds() -> float:
            start = time.monotonic()
            subprocess.run([self.command, "--version"], check=True,
                           stdout=subprocess.DEVNULL)
            return (time.monotonic() - start) * 1000

        median = statistics.median(milliseconds() for _ in range(rounds))
        print(f"  jitsight --version: {median:.1f} ms")

    def seconds_to_report(self, outputs: str, module: Path) -> float:
        self.start_afresh()
        self.run(["perf", "record", "-N", "-e", "cpu-clock:u", "-k", "1",
                  "-o", "perf.data",
                  *self.lli_command(outputs, module)])
        data = "perf.data"
        start = time.monotonic()
        if outputs == "jitdump":
            data = "jit.data"
            self.run(["perf", "inject", "--jit", "-i", "perf.data",
                      "-o", data])
        table = self.run(["perf", "report", "--stdio", "--sort", "symbol",
                          "-i", data])
        seconds = time.monotonic() - start
        if not re.search(r"\bstep\d+", table):
            raise SystemExit(f"the {outputs} report names no JIT function")
        return seconds

    def report(self, rounds: int) -> None:
        source = self.work / "many.c"
        source.write_text("".join(
            [f"__attribute__((noinline)) unsigned step{i}(unsigned x) {{"
             f" for (int i = 0; i < 50000; ++i) x = x * x + {i};"
             f" return x; }}\n" for i in range(FUNCTIONS)]
            + ["unsigned (*steps[])(unsigned) = {"]
            + [f"step{i}," for i in range(FUNCTIONS)]
            + ["};\nvolatile unsigned x;\nint main(void) {"
               f" for (int i = 0; i < {FUNCTIONS}; ++i) x = steps[i](x); }}"]))
        module = self.compile(source, "-O1")
        pairs = [(self.seconds_to_report("jitdump", module),
                  self.seconds_to_report("image", module))
                 for _ in range(max(1, rounds // 20))]
        inject, image = (statistics.median(side) for side in zip(*pairs))
        print(f"  jitdump: {inject:.2f} s; image: {image:.2f} s; "
              f"{inject / image:.1f} times shorter")


def main() -> None:
    cases: Dict[str, Callable[[Bench, int], None]] = {
        "program": Bench.program, "code": Bench.code, "report": Bench.report,
        "start": Bench.start}
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", choices=cases, type=str.lower)
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--rounds", type=int, default=100)
    args = parser.parse_args()
    if args.rounds < 2:
        parser.error("--rounds must be at least 2")

    with tempfile.TemporaryDirectory(prefix="jitsight-bench-") as work:
        bench = Bench(args.build, args.llvm, Path(work))
        if not bench.plugin.exists():
            parser.error(f"{bench.plugin} has not been built")
        for name, case in cases.items():
            if args.only in (None, name):
                print(name, flush=True)
                case(bench, args.rounds)


if __name__ == "__main__":
    main()
