"""Sinkhorn's rounds on the CPU, one document at a time and over its own words only."""

import numpy as np

from sktopics._utils.jit import kernel, spread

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
        u, mass = us[d], a[d]
        if offsets[d] == offsets[d + 1]:
            continue
        for done in range(1, max_iter + 1):
            for k in range(n_topics):
                reach[k] = 0
            for j in range(offsets[d], offsets[d + 1]):
                row = gibbs[columns[j]]
                total = zero
                for k in range(n_topics):
                    total += row[k] * u[k]
                vs[j] = v = b[j] / total
                for k in range(n_topics):
                    reach[k] += row[k] * v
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
