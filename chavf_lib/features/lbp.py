"""Local binary patterns on three orthogonal planes (Sui et al. 3.2)."""

from functools import lru_cache
from math import sqrt

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
from chavf_lib.errors import ChavfError

BINS = 59
PLANES = ("XY", "XT", "YT")
MAX_RADIUS = 32
_STRIP = 960  # pixels coded at a time, so that their working arrays stay in the first-level cache
_U = np.uint64  # numba must test a signed index for being negative, which stops a loop from vectorising

# The code in each bin but the last: no ones, each circular run of 1 to 7 ones at each turn, and all ones.
_RUNS = [sum(1 << (bit - turn) % 8 for bit in range(ones)) for ones in range(1, 8) for turn in range(8)]
_UNIFORM_CODES = np.array([0, *_RUNS, 255], np.uint8)
# Bits go anticlockwise from the right, in one byte for each plane. The odd ones are the four diagonals; the
# even ones are +x, -x, -y, +y, -t and +t, each of which lies in two planes. They reach the kernel as an
# argument, since it would load constants again for every pixel.
_BITS = np.array([2, 8, 32, 128, 0x000101, 0x001010, 0x100004, 0x010040, 0x040400, 0x404000], np.uint32)


def lbp_top(
    video: ArrayLike, radius: int = 3, time_radius: int = 3, blocks: tuple[int, int] = (2, 5)
) -> np.ndarray:
    """Histograms of uniform 8-neighbour patterns for each frame, block and plane.

    Edges are replicated in space and time, and neighbours are interpolated bilinearly. A neighbour equal
    to the centre gives 1, whatever the rounding.

    Parameters
    ----------
    video : (T, H, W) gray levels or depths
    radius, time_radius : distance of the neighbours, in pixels and in frames
    blocks : rows and columns of blocks

    Returns
    -------
    (T, rows * columns * 3 * 59) counts, in the smallest unsigned type that holds a block's pixel count.
    The order is block (row by row), plane (XY, XT, YT), bin (as scikit-image's `nri_uniform`).

    Examples
    --------
    >>> lbp_top(np.zeros((4, 50, 50), np.uint8)).shape
    (4, 1770)
    """
    frames = video_array(video)
    radius = whole_number("radius", radius, most=MAX_RADIUS)
    time_radius = whole_number("time_radius", time_radius, most=MAX_RADIUS)
    if np.shape(blocks) != (2,):
        raise ChavfError(f"blocks must be (rows, columns), not {blocks!r}")
    count, height, width = frames.shape
    rows = whole_number("the rows of blocks", blocks[0], most=height)
    columns = whole_number("the columns of blocks", blocks[1], most=width)

    pixels, sizes = _block_layout(height, width, radius, rows, columns)
    margin = _float32_margin(radius, time_radius) if frames.dtype == np.uint8 else None
    if margin is None:
        settings = np.array([0, 32 * np.spacing(max(float(frames.max()), -float(frames.min())))])
    else:
        settings = np.array([128, margin], np.float32)
    counts = np.empty((count, len(sizes) * len(PLANES) * BINS), np.min_scalar_type(sizes.max()))
    _count(frames, radius, time_radius, settings, _BITS, pixels, sizes, counts)
    return counts


@lru_cache(maxsize=32)
def _block_layout(
    height: int, width: int, radius: int, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The places of the pixels in a padded frame, block after block, and the size of each block."""
    y, x = np.indices((height, width)).reshape(2, -1)
    block = (((y + 1) * rows - 1) // height) * columns + ((x + 1) * columns - 1) // width
    # Neighbours often share a code; visiting them far apart keeps increments from waiting on each other.
    order = np.argsort(block + np.arange(len(block)) * 0.381966 % 1)
    return (y * (width + 2 * radius) + x)[order].astype(np.uint32), np.bincount(block)


@lru_cache(maxsize=32)
def _float32_margin(radius: int, time_radius: int) -> float | None:
    """How far under the centre a blend of bytes may fall and still be a tie; None if float32 cannot tell.

    With the diagonal at (r, s) / sqrt(2), twice a bilinear weight is p + q sqrt(2) for whole p and q. So a
    blend differs from the centre by (P + Q sqrt(2)) / 2, which is 0 or at least some gap, as Q is bounded.
    Half that gap tells ties from true differences, provided that the rounding errors add up to less.
    """
    r, gap, rounding = radius, 0.5, 0.0
    for s in radius, time_radius:
        (i, f), (j, g) = divmod(r / sqrt(2), 1), divmod(s / sqrt(2), 1)
        q = r * int(j) + s * int(i) + np.array([r + s, r, s, 0])  # with the signs -, +, +, -
        multiples = np.arange(0, 255 * q.sum() // 2 + 1, np.gcd.reduce(q))[1:] * sqrt(2)
        gap = min(gap, np.abs(multiples - multiples.round()).min() / 2)
        rounding = max(rounding, (5 + 2 * f + 4 * g) * 128 * 2**-24)  # with gray levels centred on 0
    return gap / 2 if gap / 2 > rounding else None


@njit(cache=True, nogil=True, fastmath={"contract"})
def _count(
    video: np.ndarray,
    radius: int,
    time_radius: int,
    settings: np.ndarray,
    bits: np.ndarray,
    pixels: np.ndarray,
    sizes: np.ndarray,
    counts: np.ndarray,
) -> None:
    """`settings` holds the middle of the range and the margin for ties, in the type to compute in.

    Frames are padded and flat, so a neighbour is a fixed step away, and each loop runs over many rows.
    Interpolation is done one axis at a time, and the two planes with time share the first half of it.
    """
    frames, height, width = video.shape
    real, near, time_near = settings.dtype.type, int(radius / sqrt(2)), int(time_radius / sqrt(2))
    f, g = radius / sqrt(2) - near, time_radius / sqrt(2) - time_near
    ratio, scale, margin = real(f / (1 - f)), real(1 / (1 - f)), real(settings[1] / (1 - f))
    row = width + 2 * radius
    side, rim, length = _whole(radius), _whole(radius * row + radius), _whole(height * row)
    area, slots = length + 2 * rim, 2 * time_radius + 1
    ring = np.zeros(slots * area, settings.dtype)  # the frames within reach, frame t in slot t % slots
    before, after = np.empty(_STRIP + 2 * rim, settings.dtype), np.empty(_STRIP + 2 * rim, settings.dtype)
    codes, table = np.empty(length, np.uint32), np.zeros((3, 256), np.uint32)  # a byte, a row, for each plane
    starts = np.empty(slots, np.int64)
    odd, even = (bits[0], bits[1], bits[2], bits[3]), (bits[4], bits[5], bits[6], bits[7], bits[8], bits[9])

    for t in range(-time_radius, frames):
        if t + time_radius < frames:
            _pad(video[t + time_radius], radius, settings[0], ring, (t + time_radius) % slots * area + rim)
        if t < 0:
            continue
        for step in range(-time_radius, time_radius + 1):
            starts[step] = min(max(t + step, 0), frames - 1) % slots * area + rim
        for first in range(0, length, _STRIP):
            strip, now = codes[first : first + _STRIP], starts[0] + first
            past, future = starts[-time_radius] + first, starts[time_radius] + first
            for i in range(len(strip)):
                strip[i] = _axes(even, ring, now + i, radius, radius * row, past + i, future + i)
            at, n = now - side, len(strip) + 2 * side
            _blend(before, n, ring, at - near * row, at - (near + 1) * row, real(f))
            _blend(after, n, ring, at + near * row, at + (near + 1) * row, real(f))
            for i in range(len(strip)):
                least = scale * ring[_U(now + i)] - margin
                strip[i] |= _diagonals(odd, before, after, side + i, near, 1, ratio, least)
            at, n = first - rim, len(strip) + 2 * rim
            _blend(before, n, ring, at + starts[-time_near], at + starts[-time_near - 1], real(g))
            _blend(after, n, ring, at + starts[time_near], at + starts[time_near + 1], real(g))
            for i in range(len(strip)):
                least = scale * ring[_U(now + i)] - margin
                xt = _diagonals(odd, before, after, rim + i, near, 1, ratio, least)
                strip[i] |= xt << 8 | _diagonals(odd, before, after, rim + i, near, row, ratio, least) << 16
        _histograms(codes, pixels, sizes, table, counts[t])


@register_jitable
def _whole(count: int) -> int:
    """Round up to whole vectors."""
    return (count + 7) // 8 * 8


@register_jitable
def _pad(frame: np.ndarray, radius: int, middle: float, ring: np.ndarray, origin: int) -> None:
    height, width = frame.shape
    for y in range(-radius, height + radius):
        source, start = min(max(y, 0), height - 1), origin + y * (width + 2 * radius)
        for x in range(width):
            ring[_U(start + x)] = frame[source, x] - middle
        for x in range(radius):
            ring[_U(start - 1 - x)] = frame[source, 0] - middle
            ring[_U(start + width + x)] = frame[source, width - 1] - middle


@register_jitable(fastmath={"contract"})
def _blend(out: np.ndarray, count: int, ring: np.ndarray, near: int, far: int, fraction: float) -> None:
    for i in range(count):
        out[i] = ring[_U(near + i)] + fraction * (ring[_U(far + i)] - ring[_U(near + i)])


@register_jitable
def _axes(bits: tuple, ring: np.ndarray, at: int, x: int, y: int, past: int, future: int) -> int:
    centre = ring[_U(at)]
    return (
        (ring[_U(at + x)] >= centre) * bits[0]
        | (ring[_U(at - x)] >= centre) * bits[1]
        | (ring[_U(at - y)] >= centre) * bits[2]
        | (ring[_U(at + y)] >= centre) * bits[3]
        | (ring[_U(past)] >= centre) * bits[4]
        | (ring[_U(future)] >= centre) * bits[5]
    )


@register_jitable(fastmath={"contract"})
def _diagonals(
    bits: tuple,
    before: np.ndarray,
    after: np.ndarray,
    at: int,
    near: int,
    step: int,
    ratio: float,
    least: float,
) -> int:
    """One plane's odd bits, from the blends `before` and `after` the centre along the plane's other axis.

    (1 - f) a + f b >= c is tested as a + ratio * b >= least, which saves a multiplication.
    """
    right, left = at + near * step, at - near * step
    return (
        (before[_U(right)] + ratio * before[_U(right + step)] >= least) * bits[0]
        | (before[_U(left)] + ratio * before[_U(left - step)] >= least) * bits[1]
        | (after[_U(left)] + ratio * after[_U(left - step)] >= least) * bits[2]
        | (after[_U(right)] + ratio * after[_U(right + step)] >= least) * bits[3]
    )


@register_jitable
def _histograms(
    codes: np.ndarray, pixels: np.ndarray, sizes: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    """Count all 256 codes in each block, then keep the uniform ones and put the rest in the last bin."""
    xy, xt, yt, end = table[0], table[1], table[2], 0
    for block, size in enumerate(sizes):
        start, end = end, end + size
        # Four pixels are read before any is counted, so that no read waits for a store.
        for four in range(size // 4):
            i = start + 4 * four
            a, b, c, d = pixels[_U(i)], pixels[_U(i + 1)], pixels[_U(i + 2)], pixels[_U(i + 3)]
            for code in codes[a], codes[b], codes[c], codes[d]:
                _tally(code, xy, xt, yt)
        for i in range(end - size % 4, end):
            _tally(codes[pixels[i]], xy, xt, yt)
        for plane in range(3):
            first, rest = (3 * block + plane) * BINS, size
            for k in range(BINS - 1):
                count = table[plane, _UNIFORM_CODES[k]]
                out[_U(first + k)], rest = count, rest - count
            out[first + BINS - 1] = rest
            for code in range(256):
                table[plane, code] = 0


@register_jitable
def _tally(code: int, xy: np.ndarray, xt: np.ndarray, yt: np.ndarray) -> None:
    xy[_U(code & 255)] += 1
    xt[_U(code >> 8 & 255)] += 1
    yt[_U(code >> 16)] += 1
