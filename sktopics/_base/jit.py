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

# How many rows ahead of its work a kernel calls `fetch_row`, so that the row is there in time.
PREFETCH_DISTANCE = 6

# The processor loads memory into its caches in lines of this size.
_CACHE_LINE_BYTES = 64

# Only the start of a long row is fetched. The processor itself fetches what is then read in order.
_MOST_FETCHED_BYTES = 1024

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    # A division by zero gives infinity or NaN, and raises nothing.
    "error_model": "numpy",
    # Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


class _OptionalCache(FunctionCache):
    """numba's disk cache, changed so that a failure costs only the time to compile.

    numba's own raises an error on a full disk, and on a damaged file.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the cached code for this signature, or None if there is none that can be read."""
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            self._empty_index()  # A fresh index lets the next save succeed.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        """Save the compiled code for this signature, if the disk takes it."""
        try:
            super().save_overload(sig, data)
        except Exception:
            # numba writes the index first, so it may now point to an older version's code.
            self._empty_index()

    def _empty_index(self) -> None:
        with suppress(OSError):
            self.flush()


def kernel(function: Callable[..., Any]) -> Any:
    """Return `function` to be compiled on first use, with a disk cache if one can be written."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # There is no folder for a cache.
        # `cache=True` would set this attribute to numba's own `FunctionCache`.
        compiled._cache = _OptionalCache(function)
    return compiled


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Ask the processor to load the cache line at `address`, and go on without waiting for it.

    A kernel calls this as ``_prefetch(address)``. While compiling that call, numba gets from here
    its signature, and a function that writes LLVM's prefetch instruction in its place.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer_type = ir.IntType(8).as_pointer()
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer_type, int32, int32, int32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer_type], function_type)
        pointer = builder.inttoptr(arguments[0], pointer_type)
        for_reading = int32(0)
        into_all_caches = int32(3)
        as_data = int32(1)
        builder.call(prefetch, [pointer, for_reading, into_all_caches, as_data])

    return numba.void(numba.uintp), generate


@numba.njit(inline="always")
def fetch_row(table: np.ndarray, row: int) -> None:
    """Start to load a row of `table` into the processor's cache.

    A kernel that visits scattered rows, one for each word, would otherwise wait for each in turn.
    """
    address = table.ctypes.data + np.uintp(row * table.strides[0])
    n_bytes = min(table.strides[0], _MOST_FETCHED_BYTES)
    # A row that starts inside a cache line may reach into one more line.
    for offset in range(0, n_bytes + _CACHE_LINE_BYTES - 1, _CACHE_LINE_BYTES):
        _prefetch(address + np.uintp(offset))  # type: ignore[call-arg]  # numba adds the context


def spread(work: Callable[[int, int], T], n_items: int, n_threads: int) -> list[T]:
    """Call `work(start, stop)` on equal shares of `range(n_items)`, and return results in order.

    Each share has its own thread. The calling thread takes the first.
    """
    n_threads = min(n_threads, n_items)
    if n_threads <= 1:
        return [work(0, n_items)]
    edges = [n_items * thread // n_threads for thread in range(n_threads + 1)]
    starts = edges[:-1]
    stops = edges[1:]
    with ThreadPoolExecutor(n_threads - 1) as pool:
        other_results = pool.map(work, starts[1:], stops[1:])
        first_result = work(starts[0], stops[0])
        return [first_result, *other_results]
