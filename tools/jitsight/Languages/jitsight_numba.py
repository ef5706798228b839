"""Has Numba give source lines. `jitsight record --lines` puts this on the path.

Numba's own switch for debug info also stops inlining and turns bounds checks on.
So the builder that Numba uses when that switch is off is replaced instead, by one
that writes lines and nothing else.
"""
import importlib
import inspect
import os
from typing import Any


def no_types(builder: Any, *_: Any) -> Any:
    types = builder.module.add_metadata([])
    return builder.module.add_debug_info("DISubroutineType", {"types": types})


def add_lines() -> bool:
    """Returns whether this Numba has the shape that is known."""
    try:
        debuginfo: Any = importlib.import_module("numba.core.debuginfo")
        lowering = importlib.import_module("numba.core.lowering")
        full, dummy = debuginfo.DIBuilder, debuginfo.DummyDIBuilder
        if (inspect.signature(full) != inspect.signature(dummy)
                or not callable(full._di_subroutine_type)
                or "DummyDIBuilder" not in lowering.BaseLower.__init__.__code__.co_names):
            return False
        debuginfo.DummyDIBuilder = type("LineBuilder", (full,), {
            "mark_variable": dummy.mark_variable, "_di_subroutine_type": no_types})
    except (AttributeError, ImportError):
        return False
    return True


def init() -> None:
    """Numba calls this before it compiles anything."""
    if add_lines():
        return
    numba: Any = importlib.import_module("numba")
    os.environ["NUMBA_DEBUGINFO"] = "1"
    numba.config.DEBUGINFO_DEFAULT = 1
    with open(os.environ.get("JITSIGHT_UNREACHED_FILE", os.devnull), "a") as warnings:
        print(f"Numba {numba.__version__} is not known, so its lines come from "
              "NUMBA_DEBUGINFO=1. That code differs from a plain run's, and is slower",
              file=warnings)
