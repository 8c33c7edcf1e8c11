"""Local binary patterns on three orthogonal planes (Sui et al. 3.2)."""

from functools import lru_cache
from math import isqrt

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
from chavf_lib.errors import ChavfError

BINS = 59
PLANES = ("XY", "XT", "YT")
MAX_RADIUS = 32
_LANES = 32  # loops run over a multiple of this many pixels, so that none has a scalar tail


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

    pixels, histograms, fullest = _block_layout(height, width, radius, rows, columns)
    taps, weights = _neighbours(radius, time_radius, width + 2 * radius, frames.dtype == np.uint8)
    counts = np.zeros((count, rows * columns * len(PLANES) * BINS), np.min_scalar_type(fullest))
    _count(frames, radius, time_radius, taps, weights, pixels, histograms, _UNIFORM_BIN, counts)
    return counts


def _uniform_bins() -> np.ndarray:
    """The bin of each 8-bit code: one for each circular run of ones, and the last for all other codes."""
    bins = np.full(256, BINS - 1, np.uint8)
    bins[0], bins[255] = 0, BINS - 2
    for ones in range(1, 8):
        for turn in range(8):
            code = sum(1 << (bit - turn) % 8 for bit in range(ones))
            bins[code] = 1 + 8 * (ones - 1) + turn
    return bins


_UNIFORM_BIN = _uniform_bins()


@lru_cache(maxsize=32)
def _block_layout(
    height: int, width: int, radius: int, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each pixel's place in a padded frame, where its block's histograms start, and the largest block."""
    y, x = np.indices((height, width)).reshape(2, -1)
    block = (((y + 1) * rows - 1) // height) * columns + ((x + 1) * columns - 1) // width
    # Neighbours often share a bin; visiting them far apart keeps increments from waiting on each other.
    order = np.argsort(np.arange(len(y)) * 0.381966 % 1)
    pixels = (y * (width + 2 * radius) + x)[order].astype(np.uint32)
    return pixels, (block * len(PLANES) * BINS)[order].astype(np.uint32), int(np.bincount(block).max())


@lru_cache(maxsize=32)
def _neighbours(radius: int, time_radius: int, stride: int, is_uint8: bool) -> tuple[np.ndarray, np.ndarray]:
    """Where to read each quarter of each plane's circle, and with what weights.

    A quarter is one neighbour on an axis and the diagonal one after it, which blends four pixels.
    Returns taps (3 planes, 4 quarters, 5 pixels, 2) as (frame, pixel) offsets, and weights (3, 4).
    """
    t, y, x = np.array([1, 0]), np.array([0, stride]), np.array([0, 1])
    planes = [(y, radius, x), (t, time_radius, x), (t, time_radius, y)]
    axes, diagonals = [(0, 1), (-1, 0), (0, -1), (1, 0)], [(-1, 1), (-1, -1), (1, -1), (1, 1)]
    taps = [
        [
            [a * reach * down + b * radius * across]
            + [
                c * (_floor_diagonal(reach) + i) * down + d * (_floor_diagonal(radius) + j) * across
                for i, j in np.ndindex(2, 2)
            ]
            for (a, b), (c, d) in zip(axes, diagonals, strict=True)
        ]
        for down, reach, across in planes
    ]
    span = 255 if is_uint8 else 2**20
    weights = np.array([_exact_weights(reach, radius, span) for _, reach, _ in planes])
    fits_float32 = is_uint8 and weights.sum(axis=1).max() * span < 2**24
    return np.array(taps), weights.astype(np.float32 if fits_float32 else np.float64)


def _floor_diagonal(radius: int) -> int:
    return isqrt(radius * radius // 2)


def _exact_weights(r: int, s: int, span: int) -> np.ndarray:
    """Whole-number bilinear weights for the point (r, s) / sqrt(2) that decide every comparison exactly.

    Twice a true weight is p + q sqrt(2) for whole p and q, so a comparison asks for the sign of some
    P + Q sqrt(2). No fraction of smaller denominator lies between sqrt(2) and a convergent of its continued
    fraction; so a convergent whose denominator exceeds any Q that pixels within `span` can give keeps
    every sign and every tie.
    """
    i, j = _floor_diagonal(r), _floor_diagonal(s)
    one, u, v, uv = np.array([[2, 0], [-2 * i, r], [-2 * j, s], [r * s + 2 * i * j, -r * j - s * i]])
    p, q = np.array([one - u - v + uv, v - uv, u - uv, uv]).T
    numerator, denominator = 1, 1
    while denominator <= span * np.abs(q).sum() // 2:
        numerator, denominator = numerator + 2 * denominator, numerator + denominator
    return p * denominator + q * numerator


@njit(cache=True, nogil=True)
def _count(
    video: np.ndarray,
    radius: int,
    time_radius: int,
    taps: np.ndarray,
    weights: np.ndarray,
    pixels: np.ndarray,
    histograms: np.ndarray,
    bin_of: np.ndarray,
    counts: np.ndarray,
) -> None:
    frames, height, width = video.shape
    stride = width + 2 * radius
    length = (height * stride + _LANES - 1) // _LANES * _LANES
    area, slots = length + (2 * radius + 1) * stride, 2 * time_radius + 1
    ring = np.zeros(slots * area, weights.dtype)  # the padded frames within reach, frame t in slot t % slots
    codes = np.empty(length, np.uint32)  # one byte for each plane
    starts = np.empty(5, np.uint64)
    corner = radius * stride + radius

    for t in range(-time_radius, frames):
        if t + time_radius < frames:
            _pad(video[t + time_radius], radius, ring[(t + time_radius) % slots * area :])
        if t < 0:
            continue
        for i in range(length):
            codes[i] = 0
        for plane in range(3):
            for quarter in range(4):
                for k in range(5):
                    frame = min(max(t + taps[plane, quarter, k, 0], 0), frames - 1)
                    starts[k] = frame % slots * area + corner + taps[plane, quarter, k, 1]
                centre = np.uint64(t % slots * area + corner)
                _compare(ring, centre, starts, weights[plane], 1 << (8 * plane + 2 * quarter), codes)
        row = counts[t]
        for i in range(len(pixels)):
            code, first = codes[pixels[i]], histograms[i]
            row[first + bin_of[code & 255]] += 1
            row[first + BINS + bin_of[code >> 8 & 255]] += 1
            row[first + 2 * BINS + bin_of[code >> 16]] += 1


@njit(cache=True, nogil=True)
def _pad(frame: np.ndarray, radius: int, padded: np.ndarray) -> None:
    height, width = frame.shape
    stride = width + 2 * radius
    for y in range(height + 2 * radius):
        source, start = min(max(y - radius, 0), height - 1), y * stride
        for x in range(width):
            padded[np.uint64(start + radius + x)] = frame[source, x]
        for x in range(radius):
            padded[np.uint64(start + x)] = frame[source, 0]
            padded[np.uint64(start + radius + width + x)] = frame[source, width - 1]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _compare(
    ring: np.ndarray, centre: np.uint64, starts: np.ndarray, weights: np.ndarray, bit: int, codes: np.ndarray
) -> None:
    """Set `bit` where the neighbour on the axis is at least the centre, and the next bit for the diagonal."""
    axis, a, b, c, d = starts[0], starts[1], starts[2], starts[3], starts[4]
    wa, wb, wc, wd = weights[0], weights[1], weights[2], weights[3]
    for n in range(len(codes)):
        i = np.uint64(n)
        x = ring[centre + i]
        blend = (
            wa * (ring[a + i] - x) + wb * (ring[b + i] - x) + wc * (ring[c + i] - x) + wd * (ring[d + i] - x)
        )
        codes[i] |= (bit if ring[axis + i] >= x else 0) | (2 * bit if blend >= np.float32(0) else 0)
