"""With an argument, stands in for a Numba of another shape."""
import sys

import numba
import numpy as np

numba.config.CACHE_DIR = "own-cache"
if sys.argv[1:]:
    numba.core.debuginfo.DummyDIBuilder.__init__ = lambda *_, **__: None


@numba.njit(cache=True)
def höhe(x, steps):
    for _ in range(steps):
        x = (x + 5.0) / (x + 1.3)
    return x


@numba.njit(parallel=True, cache=True)
def slopes(xs):
    for i in numba.prange(xs.size):
        for _ in range(400):
            xs[i] = (xs[i] + 7.0) / (xs[i] + 1.9)


@numba.njit(cache=True)
def level(xs):
    return xs / (xs + 1.7)


def north():
    return höhe(1.0, 3_000_000)


def south():
    return höhe(2.0, 1_000_000)


höhe(1.0, 1)
for _ in range(40):
    north()
    south()
slopes(level(np.ones(100_000)))
