"""The spherical sliced distance and its gradient on the CPU, a cache-sized block at a time."""

import math

import numpy as np

from sktopics._utils.jit import kernel, spread
from sktopics.transport._circle import MIN_SQUARED_RADIUS

_BLOCK = 32_768  # points x circles in one block
_WORK_PER_THREAD = 50_000

# Least-squares fit of atan(t) / (2 pi t) in powers of t^2 on [0, 1], exact to float32's
# precision. Unlike the C library's atan2, it vectorises.
_ATAN = tuple(
    np.array(
        [
            0.159154853,
            -0.0530465118,
            0.0317490315,
            -0.0221476512,
            0.015368311,
            -0.00892258926,
            0.0034928078,
            -0.000648257308,
        ],
        dtype=np.float32,
    )
)
_ZERO, _QUARTER, _HALF, _ONE, _TWO = np.array([0, 0.25, 0.5, 1, 2], dtype=np.float32)
_FLAT = np.float32(MIN_SQUARED_RADIUS)


@kernel
def _project(
    points: np.ndarray, planes: np.ndarray, shadow: np.ndarray, keys: np.ndarray, row_bits: int
) -> None:
    """Fill `shadow[c]` with both coordinates and the place of each point on circle `c`.

    A key holds the place in its high bits and the row in its low ones, so that a plain
    (vectorised) sort of the keys is an argsort of the places.
    """
    d, n = points.shape
    levels = 2.0 ** (8 * keys.itemsize - 2 - row_bits)
    for c in range(len(planes)):
        a, b, place, key = shadow[c, 0], shadow[c, 1], shadow[c, 2], keys[c]
        for i in range(n):
            a[i] = b[i] = 0
        for j in range(d):
            p, q, x = planes[c, j, 0], planes[c, j, 1], points[j]
            for i in range(n):
                a[i] += p * x[i]
                b[i] += q * x[i]
        if points.itemsize == 8:
            for i in range(n):
                turn = math.atan2(b[i], a[i]) / (2 * math.pi)
                place[i] = 0 if a[i] * a[i] + b[i] * b[i] < _FLAT else turn + (turn < 0)
        else:
            for i in range(n):
                p, q = abs(a[i]), abs(b[i])
                t = q / p if q < p else p / q
                s = t * t
                r = _ATAN[4] + s * (_ATAN[5] + s * (_ATAN[6] + s * _ATAN[7]))
                r = t * (_ATAN[0] + s * (_ATAN[1] + s * (_ATAN[2] + s * (_ATAN[3] + s * r))))
                r = r if q < p else _QUARTER - r
                r = _HALF - r if a[i] < 0 else r
                r = _ONE - r if b[i] < 0 else r
                place[i] = _ZERO if p * p + q * q < _FLAT else r
        for i in range(n):
            level = place[i] * levels if place[i] > 0 else 0.0
            key[i] = (keys.dtype.type(level) << row_bits) | i


@kernel
def _match(
    x: np.ndarray, x_keys: np.ndarray, y: np.ndarray, y_keys: np.ndarray, row_bits: int, both: bool
) -> float:
    """Return the summed squared gaps, and replace each place in `x` by its gap.

    With `both`, those in `y` too. An empty `y` stands for the uniform law.
    """
    n = x.shape[2]
    mask = (1 << row_bits) - 1
    u = np.empty(n, x.dtype)
    v = np.empty(3 * n + 1, x.dtype)
    total = 0.0
    for c in range(len(x)):
        x_place, x_key = x[c, 2], x_keys[c]
        for i in range(n):
            u[i] = x_place[np.uint64(x_key[i] & mask)]
        low, high = 0, 2 * n
        if len(y):
            y_place, y_key = y[c, 2], y_keys[c]
            before, turn, after = v[:n], v[n : 2 * n], v[2 * n :]
            for i in range(n):
                turn[i] = y_place[np.uint64(y_key[i] & mask)]
            for i in range(n):
                before[i], after[i] = turn[i] - _ONE, turn[i] + _ONE
            while low < high:
                middle = (low + high) // 2
                here, ahead = v[middle:], v[middle + 1 :]
                slope = _ZERO
                for i in range(n):
                    slope += (ahead[i] - here[i]) * (ahead[i] + here[i] - _TWO * u[i])
                if slope < 0:
                    low = middle + 1
                else:
                    high = middle
        else:
            mean = 0.0
            for i in range(n):
                mean += u[i]
            for i in range(n):
                v[i] = mean / n - 0.5 + (i + 0.5) / n
            total += 1 / (12 * n)
        here = v[low:]
        for i in range(n):
            u[i] -= here[i]
            total += u[i] * u[i]
        for i in range(n):
            x_place[np.uint64(x_key[i] & mask)] = u[i]
        if both:
            y_place, y_key = y[c, 2], y_keys[c]
            j = low % n
            for i in range(n):
                y_place[np.uint64(y_key[j] & mask)] = -u[i]
                j = j + 1 if j + 1 < n else 0
    return total


@kernel
def _pull_back(shadow: np.ndarray, planes: np.ndarray, gradient: np.ndarray) -> None:
    """Add each gap times the derivative of the point's angle to `gradient`."""
    d, n = gradient.shape
    for c in range(len(planes)):
        a, b, gap = shadow[c, 0], shadow[c, 1], shadow[c, 2]
        for i in range(n):
            squared = a[i] * a[i] + b[i] * b[i]
            scale = _ZERO if squared < _FLAT else gap[i] / squared
            a[i] *= scale
            b[i] *= scale
        for j in range(d):
            p, q, row = planes[c, j, 0], planes[c, j, 1], gradient[j]
            for i in range(n):
                row[i] += q * a[i] - p * b[i]


def value_and_gradients(
    samples: list[np.ndarray], wanted: list[bool], planes: np.ndarray, n_threads: int
) -> tuple[float, np.ndarray]:
    """SSW2^2 between two samples, or between one and the uniform law.

    The gradients come stacked like `samples`, and are zero where not `wanted`.
    """
    n = len(samples[0])
    points = np.ascontiguousarray(np.stack(samples).transpose(0, 2, 1))
    row_bits = (n - 1).bit_length()
    # Narrow keys sort twice as fast, and up to 1,024 rows they still leave 20 bits for the place.
    key_type = np.int32 if points.itemsize == 4 and row_bits <= 10 else np.int64
    block = max(1, _BLOCK // n)

    def work(start: int, stop: int) -> tuple[float, np.ndarray]:
        size = min(block, stop - start)
        shadows = np.empty((2, size, 3, n), points.dtype)
        keys = np.empty((2, size, n), key_type)
        total, gradients = 0.0, np.zeros_like(points)
        for first in range(start, stop, size):
            some = planes[first : min(first + size, stop)]
            m = len(some)
            for side, sample in enumerate(points):
                _project(sample, some, shadows[side], keys[side], row_bits)
                keys[side, :m].sort(axis=1)
            other = shadows[1, : m if len(points) == 2 else 0]
            total += _match(shadows[0, :m], keys[0], other, keys[1], row_bits, any(wanted[1:]))
            for side in np.flatnonzero(wanted).tolist():
                _pull_back(shadows[side], some, gradients[side])
        return total, gradients

    size = n * len(planes)
    totals, gradients = zip(
        *spread(work, len(planes), min(n_threads, size // _WORK_PER_THREAD)), strict=True
    )
    return sum(totals) / size, np.sum(gradients, axis=0).transpose(0, 2, 1) / (math.pi * size)
