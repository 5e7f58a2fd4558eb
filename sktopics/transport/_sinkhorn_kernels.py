"""Run Sinkhorn's rounds on the CPU, one document at a time and over its own words only."""

import numpy as np
import torch
from torch import Tensor

from sktopics._base.jit import PREFETCH_DISTANCE, fetch_row, kernel, spread
from sktopics._counts.rows import SparseRows

# Entries x topics that make it worth starting another thread.
_WORK_PER_THREAD = 100_000


def compiled_scalings(
    a: Tensor, b: SparseRows, gibbs: Tensor, max_iter: int, tol: float
) -> tuple[Tensor, Tensor]:
    """Return the scalings u, documents x topics, and v, one for each entry of `b`.

    The plan ``u[k] * gibbs[w, k] * v[w]`` has the marginal `b` over a document's words w, and
    within `tol` the marginal `a` over the topics k.
    """
    masses = a.contiguous().numpy()
    offsets = b.offsets.contiguous().numpy()
    columns = b.columns.contiguous().numpy()
    values = b.values.contiguous().numpy()
    table = gibbs.contiguous().numpy()
    u = masses.copy()
    v = np.empty_like(values)

    def work(start: int, stop: int) -> None:
        rows = slice(start, stop)
        bounds = offsets[start : stop + 1]
        _run_rounds(masses[rows], bounds, columns, values, table, max_iter, float(tol), u[rows], v)

    n_threads = min(torch.get_num_threads(), len(values) * a.shape[1] // _WORK_PER_THREAD)
    spread(work, len(a), n_threads)
    return torch.from_numpy(u), torch.from_numpy(v)


@kernel
def _run_rounds(
    a: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    b: np.ndarray,
    gibbs: np.ndarray,
    max_iter: int,
    tol: float,
    all_u: np.ndarray,
    v: np.ndarray,
) -> None:
    """Alternate ``v = b / (gibbs @ u)`` and ``u = a / (v @ gibbs)``, in `all_u` and `v`."""
    n_topics = a.shape[1]
    zero = a.dtype.type(0)
    v_gibbs = np.empty(n_topics, a.dtype)
    for document in range(len(a)):
        u = all_u[document]
        mass = a[document]
        last = offsets[document + 1] - 1
        if last < offsets[document]:
            continue
        for n_rounds in range(1, max_iter + 1):
            for k in range(n_topics):
                v_gibbs[k] = 0

            # Four entries share each pass over the topics. At the row's end, the last is repeated.
            for j0 in range(offsets[document], last + 1, 4):
                j1 = min(j0 + 1, last)
                j2 = min(j0 + 2, last)
                j3 = min(j0 + 3, last)
                if n_rounds == 1:  # Later rounds find the rows in the cache.
                    for ahead in range(
                        j0 + PREFETCH_DISTANCE, min(j0 + PREFETCH_DISTANCE + 4, len(columns))
                    ):
                        fetch_row(gibbs, columns[ahead])
                row0 = gibbs[columns[j0]]
                row1 = gibbs[columns[j1]]
                row2 = gibbs[columns[j2]]
                row3 = gibbs[columns[j3]]

                sum0 = zero
                sum1 = zero
                sum2 = zero
                sum3 = zero
                for k in range(n_topics):
                    sum0 += row0[k] * u[k]
                    sum1 += row1[k] * u[k]
                    sum2 += row2[k] * u[k]
                    sum3 += row3[k] * u[k]
                v[j3] = b[j3] / sum3
                v[j2] = b[j2] / sum2
                v[j1] = b[j1] / sum1
                v[j0] = b[j0] / sum0

                # A repeated entry must count only once.
                v0 = v[j0]
                v1 = v[j1] if j1 > j0 else zero
                v2 = v[j2] if j2 > j1 else zero
                v3 = v[j3] if j3 > j2 else zero
                for k in range(n_topics):
                    v_gibbs[k] += row0[k] * v0 + row1[k] * v1 + row2[k] * v2 + row3[k] * v3

            error = zero
            for k in range(n_topics):
                error += abs(u[k] * v_gibbs[k] - mass[k])
            if n_rounds == max_iter or not error >= tol:  # An error of NaN stops the rounds too.
                break
            for k in range(n_topics):
                u[k] = mass[k] / v_gibbs[k]
