"""Writes the recording of a query engine that spends 84% of 10 s compiling.

usage: make-engine-recording.py FOLDER [new|gaps|namesakes]

Each sample weighs 1 ms. The new run has other counters, and a faster scan. The
one with gaps has a warning, many cut stacks, and lacks one function. The
last has more names that are hard to find, or to tell apart.
"""
import base64
import json
import sys
from pathlib import Path

MS = 1_000_000
MAIN, WORKER = 0, 1
is_new = sys.argv[2:] == ["new"]
has_gaps = sys.argv[2:] == ["gaps"]
tables = {
    name: []
    for name in [
        "objects",
        "functions",
        "places",
        "frames",
        "nodes",
        "stacks",
        "samples",
    ]
}
known = {}


def add(table, *row):
    tables[table].append(row)
    return len(tables[table]) - 1


def intern(table, *row):
    if (table, row) not in known:
        known[table, row] = add(table, *row)
    return known[table, row]


def link(name, tier, label, thread, codegen_ms):
    # The first object ends after all compiling, and gets the optimiser's time.
    number = len(tables["objects"])
    return add(
        "objects",
        name,
        tier,
        label,
        number + 1,
        thread,
        (20_000 + 10_000 * number) * MS,
        codegen_ms * MS,
        10 * MS,
    )


def native(name, file="libLLVM.so.22.1"):
    return add(
        "functions", name, "", "", file, 0, False, False, -1, 0, 0, "", [], []
    )


def jit(name, linked, size, code=b"", spans=(), callees=()):
    file, tier, label = tables["objects"][linked][:3]
    return add(
        "functions",
        name,
        tier,
        label,
        file,
        size,
        True,
        False,
        linked,
        0x1000,
        62,
        base64.b64encode(code).decode(),
        spans,
        callees,
    )


def sample(count, thread, *frames, cut=0):
    """A frame is a function, or a function, an offset and a place."""
    node = -1
    for frame in frames:
        frame = frame if isinstance(frame, tuple) else (frame, 0, 0)
        node = intern("nodes", intern("frames", *frame), node)
    for _ in range(count):
        add(
            "samples",
            len(tables["samples"]) * MS,
            MS,
            thread,
            intern("stacks", node, cut),
        )


add("places", "", "", 0)
q1 = link("q1.base", "baseline", "q1", MAIN, 5000)
q1_fast = link("q1.opt", "O2", "q1", MAIN, 500)
q2 = link("q2.opt", "O2", "q2 <b>", WORKER, 200)
helpers = link("helpers", "baseline", "", MAIN, 100)

main = native("main", "engine")
query = jit("query_main", q1, 6, bytes.fromhex("e800100000 c3"))
compiler = [main, query, native("llvm::orc::MaterializationTask::run()")]
codegen = compiler + [
    native("llvm::orc::SimpleCompiler::operator()(llvm::Module&)")
]
sample(200, MAIN, main, native("parse", "engine"))
sample(
    2000,
    MAIN,
    *compiler,
    native("llvm::PassManager<llvm::Module>::run(llvm::Module&)"),
)
passes = native("llvm::FPPassManager::runOnModule()")
sample(3000, MAIN, *codegen, passes, native("[unknown]"))
sample(
    2000,
    MAIN,
    *codegen,
    native("llvm::SelectionDAGISel::runOnMachineFunction()"),
)
sample(800, MAIN, *codegen, native("llvm::RAGreedy::run()"))
sample(600, MAIN, *compiler, *[native("llvm::jitlink::link()")] * 40)

start = add("places", "", "/src/query.c", 1)
loop = add("places", "", "/src/query.c", 2)
hashing = add("places", "hash(long)", "/src/hash.h", 1)
end = add("places", "", "/src/query.c", 3)
lib = [add("places", name, "lib.h", 7) for name in ["clone", "copy"]]
code = bytes.fromhex(
    "31c0 480307 486bc01f ffce 75f5 e8ee0f0000" + "90" * 20 + "c3"
)
scan = jit(
    "scan",
    q1,
    len(code),
    code,
    [0, [start], 2, [loop], 5, [loop, hashing], 9, [loop], 13, [end, *lib]],
    [0x2000, "memcpy"],
)
sample(100, MAIN, main, query, (scan, 2, loop))
sample(
    60 if is_new else 300,
    MAIN,
    main,
    query,
    (scan, 5, loop),
    (scan, 5, hashing),
)
sample(50, MAIN, main, query, (scan, 17, end), native("memcpy", "libc.so.6"))

for i in range(10_000):
    tiny = jit(f"tiny_{i}", helpers, 16)
    if i < 600:
        sample(1, MAIN, main, query, tiny)

STRING = (
    "std::__cxx11::basic_string<char, std::char_traits<char>, "
    "std::allocator<char>>"
)
for count, key in [(30, "long"), (20, "double")]:
    table = f"db::exec::HashTable<{', '.join([STRING] * 20)}, {key}>"
    probe = jit(f"bool {table}::probe<0>({table} const&) const", helpers, 9000)
    sample(count, MAIN, main, query, probe)
sample(1, MAIN, main, query, probe, jit("rare", helpers, 8))

worker = native("work", "engine")
fast_scan = jit("scan", q1_fast, 8000)
sample(150, WORKER, worker, fast_scan, fast_scan)
sample(60, WORKER, worker, jit("scan", q2, 7000))
sample(
    65 if is_new else 40,
    WORKER,
    worker,
    jit("julia_f_977" if is_new else "julia_f_812", q2, 100),
)
sample(
    0 if has_gaps else 39,
    WORKER,
    worker,
    jit("</script><img src=x onerror=alert(1)><!--", q2, 50),
)
cut = native("[cut: no unwind rule]", "")
sample(200 if has_gaps else 10, WORKER, cut, fast_scan, cut=2)

if sys.argv[2:] == ["namesakes"]:
    for name, tier, label in [
        ("label: f", "baseline", "SELECT 1"),
        ("main::$_0::operator()(int) const", "baseline", "select  1"),
        ("db::Column<long>::sum() const", "O2", 'a "b"'),
        ("db::Column<long>::sum() const", "o2", "sum(price)"),
    ]:
        linked = link("same.o", tier, label, MAIN, 1)
        sample(100, MAIN, main, jit(name, linked, 16))

folder = Path(sys.argv[1])
folder.mkdir()
(folder / "recording.json").write_text(
    '{"format": "jitsight-recording", "version": 2}'
)
(folder / "profile.json").write_text(
    json.dumps(
        {
            "version": 2,
            "command": "engine '</title><b>' größe.sql",
            "event": "cpu-clock",
            "date": 1_700_000_000 * 10**9,
            "ir": has_gaps,
            "warnings": ["the sampler died <b>"] * has_gaps,
            "threads": [
                100,
                100,
                "engine",
                "engine",
                100,
                101,
                "worker",
                "engine",
            ],
            "sources": {
                "/src/query.c": "long sum = 0;\n"
                "while (--n) sum = hash(sum + *p);\n"
                "copy(&sum); // <b>\n",
                "/src/hash.h": "return x * 31;\n",
            },
            **{
                name: [cell for row in rows for cell in row]
                for name, rows in tables.items()
            },
        }
    )
)
