"""Compile CPU kernels and spread them over threads.

Kernels are serial and release the GIL. numba's own `prange` is avoided: its first call resets
torch's thread count, it kills forked children, and it clashes with torch's OpenMP on macOS.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

T = TypeVar("T")
AHEAD = 6  # rows, between asking for one and using it

# Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


class _OptionalCache(FunctionCache):
    """numba's disk cache, whose failures cost only the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()  # A fresh index lets the next save succeed.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # numba writes the index first, so it may now point to an older version's code.
            with suppress(OSError):
                self.flush()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, with a disk cache wherever one can be written."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # There is no folder for a cache.
        compiled._cache = _OptionalCache(function)  # what cache=True does, with numba's class
    return compiled


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read, into_all_caches, as_data = integer(0), integer(3), integer(1)
        place = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [place, to_read, into_all_caches, as_data])

    return numba.void(numba.uintp), generate


@numba.njit(inline="always")
def fetch_row(table: np.ndarray, row: int) -> None:
    """Start to load a row into the cache. A kernel would otherwise wait for each word's in turn."""
    first = table.ctypes.data + np.uintp(row * table.strides[0])
    for offset in range(0, min(table.strides[0], 1024) + 63, 64):
        _prefetch(first + np.uintp(offset))  # type: ignore[call-arg]  # numba gives the first


def spread(work: Callable[[int, int], T], n_items: int, n_threads: int) -> list[T]:
    """Call `work(start, stop)` on equal shares of `range(n_items)`, one share a thread."""
    n_threads = min(n_threads, n_items)
    if n_threads <= 1:
        return [work(0, n_items)]
    edges = [n_items * i // n_threads for i in range(n_threads + 1)]
    with ThreadPoolExecutor(n_threads - 1) as pool:
        others = pool.map(work, edges[1:-1], edges[2:])
        return [work(0, edges[1]), *others]
