"""Has Numba give source lines. `jitsight record --lines` has it load this.

Numba's own switch for debug info also stops inlining and turns bounds checks
on. So the builder that Numba uses when that switch is off is replaced instead,
by one that writes lines and nothing else.
"""
import collections
import importlib
import inspect
import os
import sys
from typing import Any


def main_file(lowering: Any) -> Any:
    """The file whose lines count. Numba makes up those of array expressions,
    and makes a parallel loop from a string, around the user's statements."""
    if lowering.fndesc.qualname.startswith("__numba_array_expr"):
        return "<array expression>"
    files = collections.Counter(
        statement.loc.filename for block in lowering.func_ir.blocks.values()
        for statement in block.body if statement.loc.filename != "<string>")
    own = lowering.func_ir.loc.filename
    return files.most_common(1)[0][0] if own == "<string>" and files else own


def make_builder(full: Any, dummy: Any) -> Any:
    class LineBuilder(full):  # type: ignore[misc]
        mark_variable = dummy.mark_variable

        def __init__(self, module: Any, filepath: str, *rest: Any,
                     **named: Any) -> None:
            # Numba tells the builder lines, but not which file each is in.
            self.lowering = sys._getframe(1).f_locals.get("self")
            try:
                self.file = filepath = main_file(self.lowering)
            except AttributeError:
                self.file = None
            super().__init__(module, filepath, *rest, **named)

        def mark_location(self, builder: Any, line: int) -> None:
            place = getattr(self.lowering, "loc", None)
            is_here = self.file in (getattr(place, "filename", None), None)
            super().mark_location(builder, line if is_here else 0)

        def _di_subroutine_type(self, *_: Any) -> Any:
            types = self.module.add_metadata([])
            return self.module.add_debug_info("DISubroutineType",
                                              {"types": types})

    return LineBuilder


def parameters(function: Any) -> Any:
    return list(inspect.signature(function).parameters)


def add_lines() -> bool:
    """Returns whether this Numba has the shape that is known."""
    try:
        debuginfo: Any = importlib.import_module("numba.core.debuginfo")
        lowering = importlib.import_module("numba.core.lowering")
        full, dummy = debuginfo.DIBuilder, debuginfo.DummyDIBuilder
        used = lowering.BaseLower.__init__.__code__.co_names
        if (parameters(full) != parameters(dummy)
                or parameters(full)[:2] != ["module", "filepath"]
                or parameters(full.mark_location)[2:] != ["line"]
                or not callable(full._di_subroutine_type)
                or "DummyDIBuilder" not in used):
            return False
        debuginfo.DummyDIBuilder = make_builder(full, dummy)
    except (AttributeError, ImportError):
        return False
    return True


def init() -> None:
    """Numba calls this before it compiles anything."""
    # A program may name a cache of its own, whose code has no lines.
    cache: Any = importlib.import_module("numba.core.caching").Cache
    cache._load_overload = cache._save_overload = lambda *_: None
    if add_lines():
        return
    numba: Any = importlib.import_module("numba")
    os.environ["NUMBA_DEBUGINFO"] = "1"
    numba.config.DEBUGINFO_DEFAULT = 1
    path = os.environ.get("JITSIGHT_UNREACHED_FILE", os.devnull)
    with open(path, "a") as warnings:
        print(f"Numba {numba.__version__} is not known, so its lines come "
              "from NUMBA_DEBUGINFO=1. That code differs from a plain run's, "
              "and is slower", file=warnings)
