"""The program of docs/numba.md: it gives each point its nearest centre."""
from typing import Any

import numpy as np  # type: ignore
from numba import njit  # type: ignore


@njit  # type: ignore
def distance(a: Any, b: Any) -> Any:
    offset = a - b
    return (offset * offset).sum()


@njit  # type: ignore
def assign(points: Any, centres: Any) -> Any:
    chosen = np.zeros(len(points), np.int64)
    for i, point in enumerate(points):
        best = np.inf
        for j, centre in enumerate(centres):
            this = distance(point, centre)
            if this < best:
                best, chosen[i] = this, j
    return chosen


def main() -> None:
    points = np.random.default_rng(1).random((200_000, 3))
    print("largest cluster:", np.bincount(assign(points, points[:200])).max())


main()
