# flake8: noqa: F821 (lit defines `config` and `lit_config`)
import os
import platform
import subprocess
import sys

import lit.formats

config.name = "JITSight"
config.test_format = lit.formats.ShTest()
# The tests need a real shell. lit 23 refuses this as an argument.
config.test_format.execute_external = True
config.suffixes = [".c", ".cpp", ".ll", ".s", ".test"]
# From Package on, these need more than a build, and run only when named.
config.excludes = ["Inputs", "Hosts", "Package", "AArch64", "RealHosts",
                   "Perfs", "Release"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

# Keeps what perf, lli and JITSight write by default below the test folder.
scratch = os.path.join(config.test_exec_root, "scratch")
os.makedirs(scratch, exist_ok=True)
config.environment.update(
    HOME=scratch,
    TMPDIR=scratch,
    JITDUMPDIR=scratch,
    DEBUGINFOD_URLS="",
    PYTHONDONTWRITEBYTECODE="1",
    PATH=os.pathsep.join([
        os.path.join(config.build_dir, "bin"),
        config.llvm_tools_dir,
        os.path.dirname(config.filecheck),
        os.environ["PATH"],
    ]),
)

if config.llvm_major >= 23:
    config.environment["REAL_LLI"] = os.path.join(config.llvm_tools_dir, "lli")
    config.environment["PATH"] = os.pathsep.join([
        os.path.join(config.test_source_root, "Inputs", "preloading"),
        config.environment["PATH"],
    ])

config.substitutions += [
    ("%plugin", os.path.join(config.build_dir, "lib", "jitsight-plugin.so")),
    ("%clangxx", config.clang + " --driver-mode=g++"),
    ("%clang", config.clang),
    ("%libllvm", os.path.realpath(
        os.path.join(config.llvm_tools_dir, "..", "lib", "libLLVM.so"))),
    ("%python", sys.executable),
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%build", config.build_dir),
    ("%source", config.source_dir),
    ("%without-perf", f"{sys.executable} {config.test_source_root}/Inputs/"
                      "contained.py"),
    # With threads, lli 19 crashes by itself: it runs code that is not linked.
    ("%compile-threads", "-compile-threads=2" * (config.llvm_major > 19)),
]

config.available_features.add(f"llvm-{config.llvm_major}")
if config.llvm_major >= 22:
    config.available_features.add("llvm-22-or-later")
config.available_features.add(platform.machine())
for tool in "clang-repl", "mlir-runner", "mlir-cpu-runner":
    if os.path.exists(os.path.join(config.llvm_tools_dir, tool)):
        config.available_features.add(f"has-{tool}")


def why_sampling_fails():
    command = ["perf", "record", "-N", "-e", "cpu-clock:u", "-o",
               os.path.join(scratch, f"probe-{os.getpid()}.data"), "true"]
    try:
        result = subprocess.run(command, capture_output=True, text=True,
                                env=config.environment)
    except OSError as error:
        return str(error)
    return result.stderr.strip() if result.returncode else None


# The feature is for tests of perf itself. `jitsight record` works without it.
reason = why_sampling_fails()
if reason is None:
    config.available_features.add("sampling")
elif os.environ.get("CI"):
    lit_config.fatal(f"perf cannot sample here: {reason}")
else:
    lit_config.warning(f"perf cannot sample here, so tests that need it are "
                       f"skipped: {reason}")
