"""Compute the spherical sliced distance and its gradient on the CPU, a block of circles at a time.

Each sample has a workspace of shape (3, circles, points), which fits in the cache. Its first two
layers hold the points' coordinates on each circle's plane, and its third their places on the
circle. `_match` turns the places into gaps from their partners, and `_pull_back` turns the
coordinates into their gradients.
"""

import math

import numpy as np

from sktopics._base.jit import kernel, spread
from sktopics.transport._circle import MIN_SQUARED_RADIUS

# Points x circles in one block.
_BLOCK_SIZE = 32_768
# Points x circles that make it worth starting another thread.
_WORK_PER_THREAD = 400_000

# Keys of 32 bits sort twice as fast. With this many bits for the row, 20 are left for the place.
_MAX_ROW_BITS_IN_NARROW_KEYS = 10

# Least-squares fit of atan(t) / (2 pi t) in powers of t^2 on [0, 1], exact to float32's
# precision. Unlike the C library's atan2, it vectorises.
_ATAN = (
    np.float32(0.159154853),
    np.float32(-0.0530465118),
    np.float32(0.0317490315),
    np.float32(-0.0221476512),
    np.float32(0.015368311),
    np.float32(-0.00892258926),
    np.float32(0.0034928078),
    np.float32(-0.000648257308),
)

# In a kernel, a plain Python number would turn float32 arithmetic into float64.
_ZERO = np.float32(0)
_QUARTER = np.float32(0.25)
_HALF = np.float32(0.5)
_ONE = np.float32(1)
_TWO = np.float32(2)
_MIN_SQUARED_RADIUS = np.float32(MIN_SQUARED_RADIUS)


def value_and_gradients(
    samples: list[np.ndarray], needs_gradient: list[bool], planes: np.ndarray, n_threads: int
) -> tuple[float, np.ndarray]:
    """Return the squared distance between two samples, or between one and the uniform law.

    The gradients come stacked like `samples`, and are zero for a sample that needs none.
    """
    n_points = len(samples[0])
    points = np.ascontiguousarray(np.stack(samples).transpose(0, 2, 1))
    circles_per_block = max(1, _BLOCK_SIZE // n_points)

    def work(start: int, stop: int) -> tuple[float, np.ndarray]:
        total = 0.0
        gradients = np.zeros_like(points)
        for first in range(start, stop, circles_per_block):
            block = planes[first : min(first + circles_per_block, stop)]
            total += _solve_block(points, block, needs_gradient, gradients)
        return total, gradients

    size = n_points * len(planes)
    results = spread(work, len(planes), min(n_threads, size // _WORK_PER_THREAD))
    totals, gradients = zip(*results, strict=True)
    # The derivative of a squared gap is twice the gap, and a place is an angle over 2 pi.
    return sum(totals) / size, np.sum(gradients, axis=0).transpose(0, 2, 1) / (math.pi * size)


def _solve_block(
    points: np.ndarray, planes: np.ndarray, needs_gradient: list[bool], gradients: np.ndarray
) -> float:
    """Return the sum of the squared gaps on these planes' circles, and add to `gradients`.

    `points` and `gradients` have the shape (samples, dimensions, points).
    """
    n_samples, _, n_points = points.shape
    row_bits = (n_points - 1).bit_length()
    is_narrow = points.dtype == np.float32 and row_bits <= _MAX_ROW_BITS_IN_NARROW_KEYS
    axes = np.concatenate([planes[:, :, 0], planes[:, :, 1]])
    workspaces = np.zeros((n_samples, 3, len(planes), n_points), points.dtype)
    keys = np.empty((n_samples, len(planes), n_points), np.int32 if is_narrow else np.int64)

    for sample, workspace, sample_keys in zip(points, workspaces, keys, strict=True):
        _add_product(workspace[:2].reshape(-1, n_points), axes, sample)
        _place(workspace, sample_keys, row_bits)
        sample_keys.sort(axis=1)

    x_places = workspaces[0, 2]
    y_places = workspaces[1:, 2].reshape(-1, n_points)  # It has no rows if there is one sample.
    total = _match(x_places, keys[0], y_places, keys[-1], row_bits, any(needs_gradient[1:]))

    for workspace, gradient, is_needed in zip(workspaces, gradients, needs_gradient, strict=True):
        if is_needed:
            _pull_back(workspace)
            _add_product(gradient, axes.T, workspace[:2].reshape(-1, n_points))
    return total


@kernel
def _add_product(result: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Do ``result += left @ right``, without BLAS, whose threads would spin against torch's."""
    n_in_fours = len(right) - len(right) % 4
    for r in range(len(result)):
        row = result[r]
        for j in range(0, n_in_fours, 4):  # Four rows of `right` share each pass over `row`.
            left0 = left[r, j]
            left1 = left[r, j + 1]
            left2 = left[r, j + 2]
            left3 = left[r, j + 3]
            right0 = right[j]
            right1 = right[j + 1]
            right2 = right[j + 2]
            right3 = right[j + 3]
            for i in range(len(row)):
                row[i] += (
                    left0 * right0[i] + left1 * right1[i] + left2 * right2[i] + left3 * right3[i]
                )
        for j in range(n_in_fours, len(right)):
            left0 = left[r, j]
            right0 = right[j]
            for i in range(len(row)):
                row[i] += left0 * right0[i]


@kernel
def _place(workspace: np.ndarray, keys: np.ndarray, row_bits: int) -> None:
    """Compute each point's place on each circle, from 0 to 1, and its key for sorting.

    A key holds the place in its high bits and the row in its low ones, so that a plain
    (vectorised) sort of the keys is an argsort of the places.
    """
    first = workspace[0].reshape(-1)
    second = workspace[1].reshape(-1)
    places = workspace[2].reshape(-1)
    if workspace.itemsize == 8:
        _exact_places(first, second, places)
    else:
        _polynomial_places(first, second, places)

    n_levels = workspace.dtype.type(2.0 ** (8 * keys.itemsize - 2 - row_bits))
    for circle in range(len(keys)):
        circle_keys = keys[circle]
        circle_places = workspace[2, circle]
        for i in range(len(circle_keys)):
            level = circle_places[i] * n_levels if circle_places[i] > 0 else _ZERO  # also for NaN
            circle_keys[i] = (keys.dtype.type(level) << row_bits) | i


@kernel
def _exact_places(first: np.ndarray, second: np.ndarray, places: np.ndarray) -> None:
    """Fill `places` with the angles of these coordinates, in turns, to float64's precision."""
    for i in range(len(places)):
        turn = math.atan2(second[i], first[i]) / (2 * math.pi)
        whole_turns = 1.0 if turn < 0 else 0.0
        squared_radius = first[i] * first[i] + second[i] * second[i]
        places[i] = 0 if squared_radius < _MIN_SQUARED_RADIUS else turn + whole_turns


@kernel
def _polynomial_places(first: np.ndarray, second: np.ndarray, places: np.ndarray) -> None:
    """Fill `places` with the angles of these coordinates, in turns, to float32's precision.

    A point is mirrored into the circle's first eighth, where the polynomial holds, and its angle
    is mirrored back.
    """
    for i in range(len(places)):
        x = abs(first[i])
        y = abs(second[i])
        is_shallow = y < x
        smaller = y if is_shallow else x
        larger = x if is_shallow else y
        t = smaller / larger
        s = t * t
        tail = _ATAN[4] + s * (_ATAN[5] + s * (_ATAN[6] + s * _ATAN[7]))
        turn = t * (_ATAN[0] + s * (_ATAN[1] + s * (_ATAN[2] + s * (_ATAN[3] + s * tail))))
        turn = turn if is_shallow else _QUARTER - turn
        turn = _HALF - turn if first[i] < 0 else turn
        turn = _ONE - turn if second[i] < 0 else turn
        places[i] = _ZERO if x * x + y * y < _MIN_SQUARED_RADIUS else turn


@kernel
def _match(
    x: np.ndarray,
    x_keys: np.ndarray,
    y: np.ndarray,
    y_keys: np.ndarray,
    row_bits: int,
    y_needs_gaps: bool,
) -> float:
    """Return the summed squared gaps, and replace each place in `x` by its gap from its partner.

    `x` and `y` hold places, as circles x points, and their keys are sorted. A `y` without rows
    stands for the uniform law. With `y_needs_gaps`, the places in `y` are replaced too.
    """
    n = x.shape[1]
    row_mask = (1 << row_bits) - 1
    u = np.empty(n, x.dtype)  # a circle's sorted places of x, and then their gaps
    v = np.empty(3 * n + 1, x.dtype)  # the places that they may be matched with
    total = 0.0
    for circle in range(len(x)):
        x_places = x[circle]
        x_order = x_keys[circle]
        # Unsigned indices spare numba its test for negative ones.
        for i in range(n):
            u[i] = x_places[np.uint64(x_order[i] & row_mask)]

        if len(y):
            guess = _unroll(v, y[circle], y_keys[circle], row_mask, u)
            shift = _best_shift(u, v, guess)
        else:
            # The partners are evenly spaced, with the same mean as u.
            sum_of_u = 0.0
            for i in range(n):
                sum_of_u += u[i]
            for i in range(n):
                v[i] = sum_of_u / n - 0.5 + (i + 0.5) / n
            shift = 0
            total += 1 / (12 * n)  # the cost of spreading each partner over its own arc

        partners = v[shift:]
        for i in range(n):
            u[i] -= partners[i]
            total += u[i] * u[i]
        for i in range(n):
            x_places[np.uint64(x_order[i] & row_mask)] = u[i]
        if y_needs_gaps:
            y_places = y[circle]
            y_order = y_keys[circle]
            j = shift % n
            for i in range(n):
                y_places[np.uint64(y_order[j] & row_mask)] = -u[i]
                j = j + 1 if j + 1 < n else 0
    return total


@kernel
def _unroll(
    v: np.ndarray, places: np.ndarray, keys: np.ndarray, row_mask: int, u: np.ndarray
) -> int:
    """Fill `v` with the sorted `places` over three turns, and return a guess at the best shift.

    The guess is the shift k that makes the mean of ``v[k : k + n]`` equal to that of `u`.
    """
    n = len(u)
    turn_before = v[:n]
    turn = v[n : 2 * n]
    turn_after = v[2 * n :]
    for i in range(n):
        turn[i] = places[np.uint64(keys[i] & row_mask)]
    lead = _HALF  # so that `int` rounds to the nearest
    for i in range(n):
        turn_before[i] = turn[i] - _ONE
        turn_after[i] = turn[i] + _ONE
        lead += u[i] - turn[i]
    return int(n + lead) if abs(lead) < n else n  # A lead of NaN gives n.


@kernel
def _best_shift(u: np.ndarray, v: np.ndarray, guess: int) -> int:
    """Return the shift k, from 0 to 2 n, with the least sum of ``(u[i] - v[i + k]) ** 2``.

    That sum is convex in k, so the sign of its slope tells on which side the best shift lies. The
    search moves out from `guess` in doubling strides, and bisects once it has overshot.
    """
    n = len(u)
    low = 0
    high = 2 * n
    shift = guess
    stride = 1
    while low < high:
        shift = min(max(shift, low), high - 1)
        here = v[shift:]
        ahead = v[shift + 1 :]
        slope = _ZERO
        for i in range(n):
            slope += (ahead[i] - here[i]) * (ahead[i] + here[i] - _TWO * u[i])
        if slope < 0:
            low = shift + 1
            shift = min(shift + stride, (low + high) // 2)
        else:
            high = shift
            shift = max(shift - stride, (low + high) // 2)
        stride *= 2
    return low


@kernel
def _pull_back(workspace: np.ndarray) -> None:
    """Replace both coordinates by the gap times the derivative of the angle along them."""
    first = workspace[0].reshape(-1)
    second = workspace[1].reshape(-1)
    gaps = workspace[2].reshape(-1)
    for i in range(len(gaps)):
        x = first[i]
        y = second[i]
        squared_radius = x * x + y * y
        scale = _ZERO if squared_radius < _MIN_SQUARED_RADIUS else gaps[i] / squared_radius
        first[i] = -y * scale
        second[i] = x * scale
