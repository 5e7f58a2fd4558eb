"""The spherical sliced distance and its gradient on the CPU, a cache-sized block at a time."""

import math

import numpy as np

from sktopics._base.jit import kernel, spread
from sktopics.transport._circle import MIN_SQUARED_RADIUS

_BLOCK = 32_768  # points x circles in one block
_WORK_PER_THREAD = 400_000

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
def _add_product(result: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """`result += left @ right`, without BLAS, whose threads would spin against torch's."""
    whole = len(right) - len(right) % 4
    for r in range(len(result)):
        for j in range(0, whole, 4):
            p, q, s, t = left[r, j], left[r, j + 1], left[r, j + 2], left[r, j + 3]
            row, a, b, c, d = result[r], right[j], right[j + 1], right[j + 2], right[j + 3]
            for i in range(len(row)):
                row[i] += p * a[i] + q * b[i] + s * c[i] + t * d[i]
        for j in range(whole, len(right)):
            row, p, a = result[r], left[r, j], right[j]
            for i in range(len(row)):
                row[i] += p * a[i]


@kernel
def _place(shadow: np.ndarray, keys: np.ndarray, row_bits: int) -> None:
    """From both coordinates of each point on each circle, work out its place there, and its key.

    A key holds the place in its high bits and the row in its low ones, so that a plain
    (vectorised) sort of the keys is an argsort of the places.
    """
    a, b, place = shadow[0].reshape(-1), shadow[1].reshape(-1), shadow[2].reshape(-1)
    if shadow.itemsize == 8:
        for i in range(len(a)):
            turn = math.atan2(b[i], a[i]) / (2 * math.pi)
            place[i] = 0 if a[i] * a[i] + b[i] * b[i] < _FLAT else turn + (turn < 0)
    else:
        for i in range(len(a)):
            p, q = abs(a[i]), abs(b[i])
            t = (q if q < p else p) / (p if q < p else q)
            s = t * t
            r = _ATAN[4] + s * (_ATAN[5] + s * (_ATAN[6] + s * _ATAN[7]))
            r = t * (_ATAN[0] + s * (_ATAN[1] + s * (_ATAN[2] + s * (_ATAN[3] + s * r))))
            r = r if q < p else _QUARTER - r
            r = _HALF - r if a[i] < 0 else r
            r = _ONE - r if b[i] < 0 else r
            place[i] = _ZERO if p * p + q * q < _FLAT else r
    levels = shadow.dtype.type(2.0 ** (8 * keys.itemsize - 2 - row_bits))
    for c in range(len(keys)):
        key, places = keys[c], shadow[2, c]
        for i in range(len(key)):
            level = places[i] * levels if places[i] > 0 else _ZERO
            key[i] = (keys.dtype.type(level) << row_bits) | i


@kernel
def _match(
    x: np.ndarray, x_keys: np.ndarray, y: np.ndarray, y_keys: np.ndarray, row_bits: int, both: bool
) -> float:
    """Return the summed squared gaps, and replace each place in `x` by its gap.

    With `both`, those in `y` too. An empty `y` stands for the uniform law.
    """
    n = x.shape[1]
    mask = (1 << row_bits) - 1
    u = np.empty(n, x.dtype)
    v = np.empty(3 * n + 1, x.dtype)
    total = 0.0
    for c in range(len(x)):
        x_place, x_key = x[c], x_keys[c]
        for i in range(n):
            u[i] = x_place[np.uint64(x_key[i] & mask)]
        low, high = 0, 2 * n
        if len(y):
            y_place, y_key = y[c], y_keys[c]
            before, turn, after = v[:n], v[n : 2 * n], v[2 * n :]
            for i in range(n):
                turn[i] = y_place[np.uint64(y_key[i] & mask)]
            lead = _HALF
            for i in range(n):
                before[i], after[i] = turn[i] - _ONE, turn[i] + _ONE
                lead += u[i] - turn[i]
            # The best shift is near the one that makes the means equal, so search out from there.
            middle, stride = int(n + lead) if abs(lead) < n else n, 1
            while low < high:
                middle = min(max(middle, low), high - 1)
                here, ahead = v[middle:], v[middle + 1 :]
                slope = _ZERO
                for i in range(n):
                    slope += (ahead[i] - here[i]) * (ahead[i] + here[i] - _TWO * u[i])
                if slope < 0:
                    low = middle + 1
                    middle = min(middle + stride, (low + high) // 2)
                else:
                    high = middle
                    middle = max(middle - stride, (low + high) // 2)
                stride *= 2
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
            y_place, y_key = y[c], y_keys[c]
            j = low % n
            for i in range(n):
                y_place[np.uint64(y_key[j] & mask)] = -u[i]
                j = j + 1 if j + 1 < n else 0
    return total


@kernel
def _pull_back(shadow: np.ndarray) -> None:
    """Replace both coordinates by the gap times the derivative of the angle along them."""
    a, b, gap = shadow[0].reshape(-1), shadow[1].reshape(-1), shadow[2].reshape(-1)
    for i in range(len(a)):
        squared = a[i] * a[i] + b[i] * b[i]
        scale = _ZERO if squared < _FLAT else gap[i] / squared
        a[i], b[i] = -b[i] * scale, a[i] * scale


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
        total, gradients = 0.0, np.zeros_like(points)
        for first in range(start, stop, block):
            some = planes[first : min(first + block, stop)]
            axes = np.concatenate([some[:, :, 0], some[:, :, 1]])
            shadows = np.zeros((len(points), 3, len(some), n), points.dtype)
            keys = np.empty((len(points), len(some), n), key_type)
            for sample, shadow, key in zip(points, shadows, keys, strict=True):
                _add_product(shadow[:2].reshape(-1, n), axes, sample)
                _place(shadow, key, row_bits)
                key.sort(axis=1)
            other = shadows[1:, 2].reshape(-1, n), keys[-1]
            total += _match(shadows[0, 2], keys[0], *other, row_bits, any(wanted[1:]))
            for side in np.flatnonzero(wanted).tolist():
                _pull_back(shadows[side])
                _add_product(gradients[side], axes.T, shadows[side, :2].reshape(-1, n))
        return total, gradients

    size = n * len(planes)
    totals, gradients = zip(
        *spread(work, len(planes), min(n_threads, size // _WORK_PER_THREAD)), strict=True
    )
    return sum(totals) / size, np.sum(gradients, axis=0).transpose(0, 2, 1) / (math.pi * size)
