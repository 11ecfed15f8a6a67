"""How the camera moved between two frames: the pan, zoom and roll that most of the picture shares.

A motion is a 3x3 matrix. It takes a place (x, y, 1) in the later frame, in working pixels from the
picture's center, to where that part of the scene was in the earlier frame.
"""

from collections.abc import Sequence

import numpy as np

from surprisecli.arrays import Floats32, Floats64
from surprisecli.jit import inline, kernel, summing_kernel

f32 = np.float32

STILL = np.eye(3)

_REACH = 4  # Cells of level 4 that the first search covers each way.
_MISMATCH = f32(12)  # Gray levels. In that search, a greater difference counts as this.
_BLOCK = 32  # The side of a block that casts one vote, in working pixels.
_FAINT = 2.0  # The squared gradient, in gray levels a cell, at which a block has half a vote.
_TOLERANCES = (1.0, 0.5, 0.25, 0.12, 0.06)  # Cells by which a block may disagree, round by round.
_NOISE = 0.5  # The squared difference, in gray levels, that tells nothing.
_BLACK = 24  # Gray levels. A row or column along the edge that is darker belongs to a bar.
_SUPPORT = 0.08, 0.16  # The net share of blocks from which a motion counts at all, and fully.


def camera_motion(now: Sequence[Floats32], before: Sequence[Floats32]) -> Floats64:
    """The motion between two frames, from their intensity at levels 2, 3 and 4.

    Every textured block has one vote, so a small subject of high contrast cannot outweigh its
    ground. A motion that explains only a small part of the picture belongs to an object, and gives
    `STILL`.
    """
    motion, whole = np.eye(3), np.array(now[0].shape[::-1]) * [[-2.0], [2.0]]
    motion[:2, 2] = np.multiply(_best_shift(now[2], before[2]), 16)
    for later, earlier, spacing in zip(now[::-1], before[::-1], (16, 8, 4), strict=True):
        sums = _block_sums(later, warped(earlier, later, motion, whole, spacing), _BLOCK // spacing)
        motion = motion @ _correction(sums, spacing)
    support = _support(now[0], before[0], warped(before[0], now[0], motion, whole, 4))
    share = min((support - _SUPPORT[0]) / (_SUPPORT[1] - _SUPPORT[0]), 1)
    return STILL + share * (motion - STILL) if share > 0 else STILL


def inside_bars(intensity: Floats32) -> Floats64:
    """The part of a picture that moves with the scene, from its intensity at level 2.

    It is [[left, top], [right, bottom]] in working pixels from the center, and leaves out black
    bars, which stay where they are when the camera moves.
    """
    bounds = np.empty((2, 2))
    for axis in (0, 1):
        lit = intensity.max(axis=axis) > _BLACK
        bounds[:, axis] = 4 * lit.argmax() - 2 * len(lit), 2 * len(lit) - 4 * lit[::-1].argmax()
    return bounds


@inline
def source_of(
    column: int, row: int, columns: int, rows: int, motion: Floats64, bounds: Floats64, spacing: int
) -> tuple[f32, f32, f32]:
    """Where a cell of a grid was before a motion, and how far it was out of view, from 0 to 1.

    The cells are `spacing` working pixels apart. Only what lies within `bounds` is in view.
    """
    size, middle_x, middle_y = f32(spacing), f32(columns - 1) * f32(0.5), f32(rows - 1) * f32(0.5)
    x, y = (f32(np.int32(column)) - middle_x) * size, (f32(row) - middle_y) * size
    u = f32(motion[0, 0]) * x + (f32(motion[0, 1]) * y + f32(motion[0, 2]))
    v = f32(motion[1, 0]) * x + (f32(motion[1, 1]) * y + f32(motion[1, 2]))
    beyond_x = max(f32(bounds[0, 0]) - min(x, u), max(x, u) - f32(bounds[1, 0]))
    beyond_y = max(f32(bounds[0, 1]) - min(y, v), max(y, v) - f32(bounds[1, 1]))
    unseen = min(max(max(beyond_x, beyond_y) / size + f32(0.5), f32(0)), f32(1))
    u, v = max(u / size + middle_x, f32(0)), max(v / size + middle_y, f32(0))
    return min(u, f32(2) * middle_x), min(v, f32(2) * middle_y), unseen


@kernel
def warped(
    earlier: Floats32, later: Floats32, motion: Floats64, bounds: Floats64, spacing: int
) -> Floats32:
    """An earlier plane as the camera would see it now. What was out of view is from `later`."""
    height, width = earlier.shape
    out, flat, stride = np.empty_like(earlier), earlier.ravel(), np.uint32(width)
    places, shares = np.empty(width, np.uint32), np.empty((3, width), f32)
    right, lower, unseen = shares[0], shares[1], shares[2]
    for y in range(height):
        for x in range(width):
            u, v, unseen[x] = source_of(x, y, width, height, motion, bounds, spacing)
            left, top = min(np.floor(u), f32(width - 2)), min(np.floor(v), f32(height - 2))
            places[x], right[x], lower[x] = np.int32(top * f32(width) + left), u - left, v - top
        for x in range(width):
            i, j = places[x], places[x] + stride
            a, b, c, d = flat[i], flat[i + np.uint32(1)], flat[j], flat[j + np.uint32(1)]
            above, below = a + right[x] * (b - a), c + right[x] * (d - c)
            value = above + lower[x] * (below - above)
            out[y, x] = value + unseen[x] * (later[y, x] - value)
    return out


@summing_kernel
def _best_shift(later: Floats32, earlier: Floats32) -> tuple[int, int]:
    """The shift by whole cells that matches best. It must be clearly better than a shorter one."""
    height, width = later.shape
    reach = min(_REACH, height // 4, width // 4)
    best, found = np.inf, (0, 0)
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            total, count = f32(0), width - abs(dx)
            for y in range(max(-dy, 0), height - max(dy, 0)):
                here, there = later[y, max(-dx, 0) :], earlier[y + dy, max(dx, 0) :]
                for x in range(count):
                    total += min(abs(here[x] - there[x]), _MISMATCH)
            cost = (total / (count * (height - abs(dy))) + 0.5) * (1 + 0.03 * np.hypot(dx, dy))
            if cost < best:
                best, found = cost, (dx, dy)
    return found


@kernel
def _block_sums(later: Floats32, earlier: Floats32, side: int) -> Floats32:
    """The means of gx gx, gx gy, gy gy, gx d and gy d in each block, as (5, rows, columns).

    g is the gradient and d the difference of the planes (Lucas and Kanade, 1981). The blocks are
    centered on the picture, so mirroring changes nothing.
    """
    height, width = later.shape
    rows, columns = height // side, width // side
    top, left = (height - rows * side) // 2, (width - columns * side) // 2
    sums, line = np.zeros((5, rows, columns), f32), np.zeros((5, width), f32)
    both = later + earlier
    for row in range(rows):
        line[:] = 0
        for y in range(max(top + row * side, 1), min(top + (row + 1) * side, height - 1)):
            above, here, below = both[y - 1, 1:], both[y], both[y + 1, 1:]
            new, old = later[y, 1:], earlier[y, 1:]
            for x in range(width - 2):
                gx, gy = f32(0.25) * (here[x + 2] - here[x]), f32(0.25) * (below[x] - above[x])
                d = new[x] - old[x]
                line[0, x + 1] += gx * gx
                line[1, x + 1] += gx * gy
                line[2, x + 1] += gy * gy
                line[3, x + 1] += gx * d
                line[4, x + 1] += gy * d
        for k in range(5):
            for column in range(columns):
                total = f32(0)
                for x in range(left + column * side, left + (column + 1) * side):
                    total += line[k, np.uint64(x)]
                sums[k, row, column] = total / f32(side**2)
    return sums


@summing_kernel
def _correction(sums: Floats32, spacing: int) -> Floats64:
    """The small motion that most blocks agree with, by ever stricter reweighted least squares."""
    _, rows, columns = sums.shape
    scale = max(rows, columns) / 2  # Blocks from the center to the edge.
    flat, terms = sums.reshape(5, -1), np.empty((4, 3, rows * columns), f32)
    xx, xy, yy, xd, yd = flat[0], flat[1], flat[2], flat[3], flat[4]
    basis = np.zeros((4, 2, rows * columns), f32)  # Each block's flow for a unit of each motion.
    for i in range(rows * columns):
        x, y = (i % columns - (columns - 1) / 2) / scale, (i // columns - (rows - 1) / 2) / scale
        basis[0, 0, i] = basis[1, 1, i] = 1
        basis[2, 0, i], basis[2, 1, i], basis[3, 0, i], basis[3, 1, i] = x, y, -y, x
    for k in range(4):
        for i in range(len(xx)):
            a, b = basis[k, 0, i], basis[k, 1, i]
            terms[k, 0, i], terms[k, 1, i] = a * xx[i] + b * xy[i], a * xy[i] + b * yy[i]
            terms[k, 2, i] = a * xd[i] + b * yd[i]
    weights, normal = np.empty_like(xx), np.empty((4, 5))
    right = down = zoom = roll = f32(0)
    for tolerance in _TOLERANCES:
        for i in range(len(xx)):
            x, y, vote = basis[2, 0, i], basis[2, 1, i], f32(1) / (xx[i] + yy[i] + f32(_FAINT))
            u, v = right + zoom * x - roll * y, down + roll * x + zoom * y
            miss = (xx[i] * u + xy[i] * v - xd[i]) ** 2 + (xy[i] * u + yy[i] * v - yd[i]) ** 2
            weights[i] = vote / (f32(1) + miss * (vote / f32(tolerance)) ** 2) ** 2
        for k in range(4):
            for j in range(k, 4):
                total = f32(0)
                for i in range(len(xx)):
                    total += weights[i] * (
                        terms[k, 0, i] * basis[j, 0, i] + terms[k, 1, i] * basis[j, 1, i]
                    )
                normal[k, j] = normal[j, k] = total
            total = f32(0)
            for i in range(len(xx)):
                total += weights[i] * terms[k, 2, i]
            normal[k, 4] = total
        found = _solved(normal)
        right, down, zoom, roll = f32(found[0]), f32(found[1]), f32(found[2]), f32(found[3])
    grow, turn = zoom * spacing / (scale * _BLOCK), roll * spacing / (scale * _BLOCK)
    return np.array(
        [[1 + grow, -turn, found[0] * spacing], [turn, 1 + grow, found[1] * spacing], [0, 0, 1.0]]
    )


@kernel
def _solved(system: Floats64) -> Floats64:
    """Solve normal equations, whose last column is their right side, with a slight pull to 0."""
    for i in range(len(system)):
        system[i, i] += 0.1
    for i in range(len(system)):
        for j in range(len(system)):
            factor = 0.0 if j == i else system[j, i] / system[i, i]
            for k in range(system.shape[1]):
                system[j, k] -= factor * system[i, k]
    for i in range(len(system)):
        system[i, -1] /= system[i, i]
    return system[:, -1]


@summing_kernel
def _support(later: Floats32, earlier: Floats32, aligned: Floats32) -> float:
    """How much better the aligned plane matches than the plain one, from -1 to 1, over cells."""
    height, width = later.shape
    line, total = np.empty((2, width), f32), f32(0)
    for top in range(0, height, 4):
        line[:] = 0
        for y in range(top, top + 4):
            for x in range(width):
                line[0, x] += (later[y, x] - earlier[y, x]) ** 2
                line[1, x] += (later[y, x] - aligned[y, x]) ** 2
        for x in range(0, width, 4):
            plain = line[0, x] + line[0, x + 1] + line[0, x + 2] + line[0, x + 3]
            moved = line[1, x] + line[1, x + 1] + line[1, x + 2] + line[1, x + 3]
            total += (plain - moved) / (plain + moved + f32(16 * _NOISE))
    return float(total) * 16 / later.size
