"""Runs a command in an empty folder, and says what JITSight left behind.

    observe.py FOLDER [options] -- command...

It prints the command's stdout, its stderr, how it ended, and the functions in
each output of each process:

    parent perf-map: call_{0..9} spin_{0..9}

It fails if a file is malformed, or can be read by other users. A process other
than the first is looked at if it prints "process <role> <pid>".

With --compare, the command runs alone first, and then with the plugin
preloaded. Both runs must print the same and end in the same way, but for
JITSight's warnings and for lines "figure <name> <number>", which become

    figure stack: 5120 alone, 7168 with JITSight, 2048 more
"""
import argparse
import collections
import glob
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

INPUTS = os.path.join(os.path.dirname(__file__), "..", "..", "Inputs")
HANG = 240  # Seconds.
START = time.time() - 1  # A file's clock is coarser.
# A warning, or a line of the table of -stats.
OURS = re.compile(r"stderr: (jitsight: warning: |.* jitsight - |===-|"
                  r" +\.\.\. Statistics)")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder")
    add("--outputs", default="jitdump,perf-map,image,stats")
    add("--compare", metavar="PLUGIN")
    add("--preload", default="", metavar="LIBRARY")
    add("--judge", action="append", nargs=2, default=[],
        metavar=("ROLE", "OPTIONS"),
        help="record with perf, and give a process's samples to profile.py")
    split = sys.argv.index("--")
    return parser.parse_args(sys.argv[1:split]), sys.argv[split + 1:]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          encoding="utf-8").stdout


def require_private(path):
    assert os.stat(path).st_mode & 0o077 == 0, f"others can use {path}"


def names_in_dump(path):
    output_of("jitsight", "verify", path)
    loads = re.findall(r"^load index=(\d+) .*? pid=(\d+) .*? name=(.*)$",
                       output_of("jitsight", "dump", path), re.M)
    assert len({load[0] for load in loads}) == len(loads), "an index repeats"
    assert all(path.endswith(f"-{load[1]}.dump") for load in loads)
    return [load[2] for load in loads]


def names_in_map(path):
    with open(path, encoding="utf-8", newline="\n") as file:
        return [re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ (.{3,})\n", line)[1]
                for line in file]


def names_in_images(paths):
    return re.findall(r"^[0-9a-f]+ [Tt] (.*)$",
                      output_of("llvm-nm", *paths), re.M)


def names_in_statistics(path):
    if not os.path.getsize(path):
        return []
    with open(path, encoding="utf-8") as file:
        return [function["name"] for function in json.load(file)["functions"]]


def shorten(name):
    name = name.encode("unicode_escape").decode().replace("\\\\", "\\")
    return name if len(name) < 60 else f"{name[:8]}<{len(name)}>{name[-20:]}"


def summarize(names):
    """Writes f1 f2 f3 as f{1..3}, and a name that occurs twice as name*2."""
    def split(name):
        stem, number = re.fullmatch(r"(.*?)(\d{0,9})", shorten(name)).groups()
        return stem, int(number or -1)

    counts = collections.Counter(names)
    words = []
    for (stem, _, count), run in itertools.groupby(
            enumerate(sorted(counts, key=split)),
            lambda e: (split(e[1])[0], split(e[1])[1] - e[0], counts[e[1]])):
        run = [name for _, name in run]
        word = (shorten(run[0]) if len(run) == 1 else
                f"{stem}{{{split(run[0])[1]}..{split(run[-1])[1]}}}")
        words.append(word + (f"*{count}" if count > 1 else ""))
    return " ".join(words) or "(empty)"


def map_of(pid):
    return f"/tmp/perf-{pid}.map"


def has_map(pid):
    """An earlier process with the same pid may have left one."""
    path = map_of(pid)
    return (os.path.isfile(path) and not os.path.islink(path)
            and os.path.getctime(path) >= START)


def outputs_of(pid):
    """Yields each output's kind and names. An exec makes a second folder."""
    dumps, images = [], []
    for folder in glob.glob(f"jitted-{pid}-*"):
        for path in [folder] + glob.glob(f"{folder}/*"):
            require_private(path)
        dumps += map(names_in_dump, glob.glob(f"{folder}/jit-*.dump"))
        if paths := glob.glob(f"{folder}/image-*.so"):
            images.append(names_in_images(paths))
    yield from (("jitdump", names) for names in sorted(dumps))
    if has_map(pid):
        require_private(map_of(pid))
        yield "perf-map", names_in_map(map_of(pid))
    yield from (("image", names) for names in sorted(images))
    for path in glob.glob(f"stats-{pid}.json"):
        require_private(path)
        yield "stats", names_in_statistics(path)


def run(command, processes):
    """Returns the lines that tell how it went."""
    lines = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True, umask=0) as child:
        try:
            streams = child.communicate(timeout=HANG)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            streams = child.communicate()
            lines.append("it hangs")
    for name, text in zip(("stdout", "stderr"), streams):
        for line in text.decode(errors="replace").splitlines():
            if announced := re.fullmatch(r"process (\w+) (\d+)", line):
                processes[announced[1]] = announced[2]
            elif line:
                lines.append(f"{name}: {line}")
    status = child.returncode
    ending = signal.Signals(-status).name if status < 0 else status
    return lines + [f"ended: {ending}"]


def compare(alone, watched):
    """Yields the lines of `watched`."""
    assert "it hangs" not in alone
    rest = iter(alone)
    for line in watched:
        if OURS.match(line):
            yield line
            continue
        other = next(rest, "")
        figure = re.fullmatch(r"stdout: (figure \w+) (\d+)", line)
        if figure and other.startswith(f"stdout: {figure[1]} "):
            old, new = int(other.split()[-1]), int(figure[2])
            yield (f"{figure[1]}: {old} alone, {new} with JITSight, "
                   f"{max(new - old, 0)} more")
        else:
            assert line == other, f"alone: {alone}\nwith JITSight: {watched}"
            yield line


def in_shell(command, preload):
    """The shell says its pid, which the command then has."""
    preloading = ["env", f"LD_PRELOAD={preload}"] if preload.strip() else []
    return ["sh", "-c", 'ulimit -c 0; echo process parent $$; exec "$@"', "sh",
            *preloading, *command]


def report(processes):
    for role, pid in processes.items():
        with open(f"{role}.pid", "w") as file:
            file.write(pid)
        found = list(outputs_of(pid))
        for kind, names in found:
            print(f"{role} {kind}: {summarize(names)}")
        if not found:
            print(f"{role}:", "an empty folder" if glob.glob(f"jitted-{pid}-*")
                  else "no files")


def judge(args, processes):
    if "jitdump" in args.outputs:
        output_of("perf", "inject", "-j", "-i", "raw.data", "-o", "perf.data")
    else:
        os.rename("raw.data", "perf.data")
    for role, options in args.judge:
        subprocess.run([sys.executable, f"{INPUTS}/profile.py", "perf.data",
                        "--min-samples", "20", "--root", "main",
                        "--pid", processes[role], *shlex.split(options)],
                       check=True, stdout=sys.stderr)


def main():
    args, command = parse_arguments()
    shutil.rmtree(args.folder, ignore_errors=True)
    os.makedirs(args.folder)
    os.chdir(args.folder)
    if args.compare:
        alone = run(in_shell(command, args.preload), {})
    os.environ.update(HOME=args.folder, JITSIGHT_DIR=".",
                      JITSIGHT=args.outputs)
    if "stats" in args.outputs:
        os.environ["JITSIGHT_STATS_FILE"] = "stats-%p.json"
    command = in_shell(command, f"{args.preload} {args.compare or ''}")
    if args.judge:
        stacks = any("--stack" in options for _, options in args.judge)
        command = ["sh", f"{INPUTS}/record.sh", "-k1", "-o", "raw.data",
                   *(["--call-graph", "dwarf"] if stacks else []), *command]
    processes = {}
    try:
        lines = run(command, processes)
        print(*(compare(alone, lines) if args.compare else lines), sep="\n")
        report(processes)
        if args.judge:
            judge(args, processes)
    finally:
        for pid in processes.values():
            if os.path.lexists(map_of(pid)):
                os.remove(map_of(pid))


main()
