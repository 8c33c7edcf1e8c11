"""Local binary patterns on three orthogonal planes (Sui et al. 3.2)."""

from functools import lru_cache
from itertools import pairwise
from math import ceil, sqrt

import cv2
import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.features.lbp_kernel import BINS, COLUMNS, ROWS, VECTOR_WIDTH, Work, count_patterns

PLANES = ("XY", "XT", "YT")
MAX_RADIUS = 32


def lbp_top(
    video: ArrayLike, radius: int = 3, time_radius: int = 3, blocks: tuple[int, int] = (2, 5)
) -> np.ndarray:
    """Count local binary patterns on three orthogonal planes, in each frame (Sui et al. 3.2, lesson 02).

    Each pixel is compared with 8 bilinearly interpolated neighbours in each plane, with edges repeated in
    space and time. A neighbour equal to the centre gives 1, whatever the rounding. This version uses SIMD
    instructions; `lbp_top_plain` gives the same counts in a few lines of NumPy, and is the one to read.

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.
    radius, time_radius : int
        The distance of the neighbours, in pixels and in frames, from 1 to 32.
    blocks : (int, int)
        The rows and columns of blocks, each of which has its own histograms.

    Returns
    -------
    ndarray, shape (T, rows * columns * 3 * 59)
        Counts, in the smallest unsigned type that holds a block's number of pixels. The order is block
        (row by row), plane (XY, XT, YT), and bin (as scikit-image's `nri_uniform`).

    Examples
    --------
    >>> lbp_top(np.zeros((4, 50, 50), np.uint8)).shape
    (4, 1770)
    """
    frames, radius, time_radius, rows, columns = checked_arguments(video, radius, time_radius, blocks)
    count, height, width = frames.shape
    bands, strips = _cuts(height, rows, ROWS, columns), _cuts(width, columns, COLUMNS, 1)
    largest = ceil(height / rows) * ceil(width / columns)
    margin = _float32_margin(radius, time_radius) if frames.dtype == np.uint8 else None
    work = Work.of(width, radius, np.float32 if margin else np.float64)
    tolerance = margin or 32 * np.spacing(max(float(frames.max()), -float(frames.min())))
    counts = np.empty(
        (count + -count % VECTOR_WIDTH, rows * columns * len(PLANES) * BINS), np.min_scalar_type(largest)
    )
    step = 8 * VECTOR_WIDTH if margin else VECTOR_WIDTH  # frames whose copy fits in the processor's cache
    for first in range(0, count, step):
        piece = counts[first : first + step]
        times = np.arange(len(piece) + 2 * time_radius) + (first - time_radius)
        by_pixel = cv2.transpose(frames.reshape(count, -1).take(times, axis=0, mode="clip"))
        if margin:
            by_pixel = np.subtract(by_pixel, 128, out=by_pixel).view(np.int8)
        else:
            by_pixel = by_pixel.astype(np.float64, copy=False)
        found = np.zeros((rows * columns, len(PLANES) * BINS, len(piece)), counts.dtype)
        count_patterns(
            by_pixel.reshape(height, width, -1), radius, time_radius, tolerance, bands, strips, work, found
        )
        signed = f"i{counts.itemsize}"  # OpenCV 4 has no unsigned 32-bit type
        cv2.transpose(found.reshape(-1, len(piece)).view(signed), piece.view(signed))
    return counts[:count]


def checked_arguments(
    video: ArrayLike, radius: int, time_radius: int, blocks: tuple[int, int]
) -> tuple[np.ndarray, int, int, int, int]:
    """Check the arguments of LBP-TOP, and return the frames, both radii, and the blocks' rows and columns."""
    frames = video_array(video)
    radius = whole_number("radius", radius, most=MAX_RADIUS)
    time_radius = whole_number("time_radius", time_radius, most=MAX_RADIUS)
    if np.shape(blocks) != (2,):
        raise ChavfError(f"blocks must be (rows, columns), not {blocks!r}")
    _, height, width = frames.shape
    rows = whole_number("the rows of blocks", blocks[0], most=height)
    columns = whole_number("the columns of blocks", blocks[1], most=width)
    return frames, radius, time_radius, rows, columns


@lru_cache(maxsize=32)
def _cuts(size: int, blocks: int, most: int, step: int) -> np.ndarray:
    """Cut a side of the frame into blocks, and those into parts of at most `most` pixels.

    Each row of the result has a part's start, its length, and `step` times the number of its block.
    """
    edges = [block * size // blocks for block in range(blocks + 1)]
    return np.array(
        [
            (start, min(most, end - start), step * block)
            for block, (first, end) in enumerate(pairwise(edges))
            for start in range(first, end, most)
        ]
    )


@lru_cache(maxsize=32)
def _float32_margin(radius: int, time_radius: int) -> float | None:
    """Return how far under the centre a neighbour of bytes still ties, or None if float32 is too coarse.

    With the diagonal at (r, s) / sqrt(2), twice a bilinear weight is p + q sqrt(2) for whole p and q. So a
    neighbour differs from the centre by (P + Q sqrt(2)) / 2. As Q is bounded, that is 0 or at least a gap.
    Half that gap tells ties from true differences, provided that the rounding errors add up to less.
    """
    r, gap, rounding = radius, 0.5, 0.0
    for s in radius, time_radius:
        (i, f), (j, g) = divmod(r / sqrt(2), 1), divmod(s / sqrt(2), 1)
        q = r * int(j) + s * int(i) + np.array([r + s, r, s, 0])  # with the signs -, +, +, -
        multiples = np.arange(0, 255 * q.sum() // 2 + 1, np.gcd.reduce(q))[1:] * sqrt(2)
        gap = min(gap, np.abs(multiples - multiples.round()).min() / 2)
        rounding = max(rounding, (5 + 2 * f + 2 * g) * 128 * 2**-24)  # with gray levels centred on 0
    return gap / 2 if gap / 2 > rounding else None
