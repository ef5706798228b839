import numba


@numba.njit(parallel=True)
def coprime_pairs(limit):
    count = 0
    for first in numba.prange(1, limit):
        for second in range(1, limit):
            a, b = first, second
            while b:
                a, b = b, a % b
            count += a == 1
    return count


print(coprime_pairs(4000))
