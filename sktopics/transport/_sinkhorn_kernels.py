"""Sinkhorn's rounds on the CPU, one document at a time and over its own words only."""

import numpy as np

from sktopics._base.jit import AHEAD, fetch_row, kernel, spread

_WORK_PER_THREAD = 100_000


@kernel
def _rounds(
    a: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    b: np.ndarray,
    gibbs: np.ndarray,
    max_iter: int,
    tol: float,
    us: np.ndarray,
    vs: np.ndarray,
) -> None:
    n_topics = a.shape[1]
    zero = a.dtype.type(0)
    reach = np.empty(n_topics, a.dtype)
    for d in range(len(a)):
        u, mass, last = us[d], a[d], offsets[d + 1] - 1
        if last < offsets[d]:
            continue
        for done in range(1, max_iter + 1):
            for k in range(n_topics):
                reach[k] = 0
            for j in range(offsets[d], last + 1, 4):  # four words share each pass over the topics
                j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
                for ahead in range(j + AHEAD, min(j + AHEAD + 4, len(columns)) * (done == 1)):
                    fetch_row(gibbs, columns[ahead])
                g0, g1 = gibbs[columns[j]], gibbs[columns[j1]]
                g2, g3 = gibbs[columns[j2]], gibbs[columns[j3]]
                t0 = t1 = t2 = t3 = zero
                for k in range(n_topics):
                    t0 += g0[k] * u[k]
                    t1 += g1[k] * u[k]
                    t2 += g2[k] * u[k]
                    t3 += g3[k] * u[k]
                vs[j3], vs[j2], vs[j1], vs[j] = b[j3] / t3, b[j2] / t2, b[j1] / t1, b[j] / t0
                v0, v1 = vs[j], vs[j1] if j1 > j else zero
                v2, v3 = vs[j2] if j2 > j1 else zero, vs[j3] if j3 > j2 else zero
                for k in range(n_topics):
                    reach[k] += g0[k] * v0 + g1[k] * v1 + g2[k] * v2 + g3[k] * v3
            error = zero
            for k in range(n_topics):
                error += abs(u[k] * reach[k] - mass[k])
            if done == max_iter or not error >= tol:
                break
            for k in range(n_topics):
                u[k] = mass[k] / reach[k]


def scalings(
    a: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    b: np.ndarray,
    gibbs: np.ndarray,
    max_iter: int,
    tol: float,
    n_threads: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The scalings u (documents x topics) and v (one per entry). `gibbs` is words x topics."""
    u, v = a.copy(), np.empty_like(b)

    def work(start: int, stop: int) -> None:
        bounds = offsets[start : stop + 1]
        _rounds(a[start:stop], bounds, columns, b, gibbs, max_iter, tol, u[start:stop], v)

    spread(work, len(a), min(n_threads, len(b) * a.shape[1] // _WORK_PER_THREAD))
    return u, v
