"""The program of docs/numba.md: it gives each point its nearest centre."""
import numpy as np
from numba import njit


@njit
def distance(a, b):
    offset = a - b
    return (offset * offset).sum()


@njit
def assign(points, centres):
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
