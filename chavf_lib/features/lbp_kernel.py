"""The SIMD kernel of LBP-TOP. `lbp_top_plain` states the same result plainly.

No pixel's 8-bit code is ever formed. Each element of a SIMD vector is a 32-bit word for one frame. Each bit
of the word stands for a pixel in one column of a block, and says whether a certain neighbour is at least as
bright. A uniform pattern is one run of ones, so the neighbours at which the run starts and ends settle its
bin. A bin's count is then the number of bits that are set after an AND of some words.

Neighbours are numbered anticlockwise from the right. In the planes with time the past is up, and in YT
the right is down the image. Bilinear interpolation is done one axis at a time, as the "blend" a + ratio * b.
That is 1 + ratio times too large, so the centre is scaled to match.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from chavf_lib.simd import aligned, filled, if_at_least, load, popcount_bytes, store

BINS = 59
VECTOR_WIDTH = 16  # frames in a SIMD vector
ROWS = 32  # rows handled at once, one for each bit of a word
COLUMNS = 31  # columns handled at once, so that their counts of up to 8 can be summed in a byte

_V, _PAIR, _WORD = VECTOR_WIDTH, 2 * VECTOR_WIDTH, np.uint32
_XY, _XT, _YT, _WORDS = range(0, 32 * _V, 8 * _V)  # each plane's offset in `words`, and their total size
_ACROSS = 2  # the row of `blends` that is interpolated along x
_helper = register_jitable(forceinline=True, _nrt=False, error_model="numpy")  # without reference counts


# The cache of numba stores this class by name, so renaming it breaks installs that have compiled the kernel.
class Work(NamedTuple):
    """Work arrays for the columns within the radius, small enough to stay in the first-level cache."""

    pixels: np.ndarray  # column x is in row x % len(pixels), which is a power of 2
    blends: np.ndarray  # values interpolated before and after each pixel: in time (even x, odd x) and along x
    words: np.ndarray  # for each column of the frame, the comparisons with 8 neighbours in 3 planes

    @classmethod
    def of(cls, width: int, radius: int, real: type) -> "Work":
        column = (ROWS + 2 * radius) * VECTOR_WIDTH
        pixels = aligned((1 << (2 * radius).bit_length(), column), real)
        return cls(pixels, aligned((3, 2 * column), real), aligned((width, _WORDS), _WORD))


@njit(cache=True, nogil=True, error_model="numpy")
def count_patterns(
    video: np.ndarray,
    radius: int,
    time_radius: int,
    margin: float,
    bands: np.ndarray,
    strips: np.ndarray,
    work: Work,
    counts: np.ndarray,
) -> None:
    """Add the patterns of `video` to `counts`, of shape (blocks, 3 * BINS, frames).

    The frames are a multiple of `VECTOR_WIDTH`. `video` is (H, W, frames) int8 or float64, with `time_radius`
    more frames at each end. A neighbour that is under the centre by less than `margin` ties with it. Each row
    of `bands` has a top edge, a height of up to `ROWS`, and the band's first block. Each row of `strips` has
    a left edge, a width of up to `COLUMNS`, and a number to add to that first block.
    """
    for t in range(0, counts.shape[2], VECTOR_WIDTH):
        for band in range(len(bands)):
            top, rows, first = bands[band, 0], bands[band, 1], bands[band, 2]
            _compare(video, t + time_radius, top, rows, radius, time_radius, margin, work)
            for j in range(len(strips)):
                left, right, block = strips[j, 0], strips[j, 0] + strips[j, 1], first + strips[j, 2]
                for plane in range(3):
                    _count_plane(work.words, left, right, plane, rows, counts, block, t)


@_helper
def _compare(
    video: np.ndarray,
    t: int,
    top: int,
    rows: int,
    radius: int,
    time_radius: int,
    margin: float,
    work: Work,
) -> None:
    """Compare each pixel of one band of rows with its neighbours, in the frames from t on, into `words`."""
    height, width, _ = video.shape
    pixels, blends, _ = work
    near, time_near = int(radius / sqrt(2)), int(time_radius / sqrt(2))
    ratio, time_ratio = 1 / (near + 1 - radius / sqrt(2)) - 1, 1 / (time_near + 1 - time_radius / sqrt(2)) - 1
    in_space, in_time = (radius, rows, ratio, ratio, margin), (radius, rows, ratio, time_ratio, margin)
    real, wrap = filled(pixels[0, 0], _V), len(pixels) - 1
    for x in range(-2 * radius, width + near + 1):
        own, ahead = min(max(x, 0), width - 1), min(max(x + radius, 0), width - 1)
        now, last = x & 1, 1 - (x & 1)
        for i in range(rows + 2 * radius):
            y = min(max(top - radius + i, 0), height - 1)
            store(pixels, (x + radius & wrap, i * _V), load(video, (y, ahead, t), real))
            for side in range(2):
                a = load(video, (y, own, t + (2 * side - 1) * time_near), real)
                b = load(video, (y, own, t + (2 * side - 1) * (time_near + 1)), real)
                store(blends, (now, i * _PAIR + side * _V), a + time_ratio * b)
        # In XT, this column and the last give the left diagonals of one column and the right of another.
        if 0 <= x + near < width:
            _diagonals(work, x + near, _XT + 3 * _V, _XT + 5 * _V, now, 0, last, 0, in_time)
        if x > near:
            _diagonals(work, x - near - 1, _XT + _V, _XT + 7 * _V, last, 0, now, 0, in_time)
        if 0 <= x < width:
            for i in range(rows + 2 * radius):
                for side in range(2):
                    a = load(pixels, (x + (2 * side - 1) * near & wrap, i * _V), real)
                    b = load(pixels, (x + (2 * side - 1) * (near + 1) & wrap, i * _V), real)
                    store(blends, (_ACROSS, i * _PAIR + side * _V), a + ratio * b)
            _axes(video, t, top, rows, radius, time_radius, work, x)
            _diagonals(work, x, _XY + 5 * _V, _XY + 7 * _V, _ACROSS, near, _ACROSS, near + 1, in_space)
            _diagonals(work, x, _XY + 3 * _V, _XY + _V, _ACROSS, -near, _ACROSS, -near - 1, in_space)
            _diagonals(work, x, _YT + _V, _YT + 7 * _V, now, near, now, near + 1, in_time)
            _diagonals(work, x, _YT + 3 * _V, _YT + 5 * _V, now, -near, now, -near - 1, in_time)


@_helper
def _axes(
    video: np.ndarray, t: int, top: int, rows: int, radius: int, time_radius: int, work: Work, x: int
) -> None:
    """Compare column x with its neighbours along the axes (the even ones). Each lies in two planes."""
    pixels, wrap = work.pixels, len(work.pixels) - 1
    real, raw, bit = (filled(pixels[0, 0], _V), filled(video[0, 0, 0], _V), filled(_WORD(1), _V))
    right = left = up = down = past = future = bit ^ bit
    for y in range(rows):
        i = (y + radius) * _V
        centre = load(pixels, (x & wrap, i), real)
        right = if_at_least(load(pixels, (x + radius & wrap, i), real), centre, right | bit, right)
        left = if_at_least(load(pixels, (x - radius & wrap, i), real), centre, left | bit, left)
        up = if_at_least(load(pixels, (x & wrap, i - radius * _V), real), centre, up | bit, up)
        down = if_at_least(load(pixels, (x & wrap, i + radius * _V), real), centre, down | bit, down)
        own = load(video, (top + y, x, t), raw)
        past = if_at_least(load(video, (top + y, x, t - time_radius), raw), own, past | bit, past)
        future = if_at_least(load(video, (top + y, x, t + time_radius), raw), own, future | bit, future)
        bit = bit + bit
    for k, word in enumerate((right, up, left, down, right, past, left, future, down, past, up, future)):
        store(work.words, (x, k * _PAIR), word)


@_helper
def _diagonals(
    work: Work,
    x: int,
    first: int,
    second: int,
    near: int,
    down: int,
    far: int,
    further: int,
    plane: tuple,
) -> None:
    """Compare column x with two diagonal neighbours, into its words at the offsets `first` and `second`.

    Each is interpolated between rows `near` and `far` of `blends`, `down` and `further` pixels lower.
    """
    pixels, blends, words = work
    radius, rows, ratio, first_ratio, margin = plane
    real, bit = filled(pixels[0, 0], _V), filled(_WORD(1), _V)
    scale = (1 + ratio) * (1 + first_ratio)
    before = after = bit ^ bit
    for y in range(radius, radius + rows):
        least = scale * load(pixels, (x & len(pixels) - 1, y * _V), real) - scale * margin
        i, j = (y + down) * _PAIR, (y + further) * _PAIR
        blend = load(blends, (near, i), real) + ratio * load(blends, (far, j), real)
        before = if_at_least(blend, least, before | bit, before)
        blend = load(blends, (near, i + _V), real) + ratio * load(blends, (far, j + _V), real)
        after = if_at_least(blend, least, after | bit, after)
        bit = bit + bit
    store(words, (x, first), before)
    store(words, (x, second), after)


@_helper
def _count_plane(
    words: np.ndarray, left: int, right: int, plane: int, rows: int, counts: np.ndarray, block: int, t: int
) -> None:
    """Count one plane's patterns in the columns from `left` to `right`, clearing the non-uniform ones."""
    first, every = plane * _XT, filled(_WORD((1 << rows) - 1), _V)
    none = all_zeros = all_ones = non_uniform = every ^ every
    for x in range(left, right):
        once = twice = none
        last = load(words, (x, first + 7 * _V), none)
        for k in range(8):
            word = load(words, (x, first + k * _V), none)
            start = word & (last ^ every)
            once, twice, last = once | start, twice | once & start, word
        all_zeros = all_zeros + popcount_bytes((once | last) ^ every)
        all_ones = all_ones + popcount_bytes((once ^ every) & last)
        non_uniform = non_uniform + popcount_bytes(twice)
        for k in range(8):
            store(words, (x, first + k * _V), load(words, (x, first + k * _V), none) & (twice ^ every))
    _add(counts, (block, plane * BINS, t), all_zeros)
    _add(counts, (block, plane * BINS + BINS - 2, t), all_ones)
    _add(counts, (block, plane * BINS + BINS - 1, t), non_uniform)
    for turn in range(8):
        # Count the runs from this start with at least 1 to 7 ones. Rotating the tuple keeps it in registers.
        runs = none, none, none, none, none, none, none
        for x in range(left, right):
            run = load(words, (x, first + (7 - turn & 7) * _V), none) ^ every
            for k in range(7):
                run = run & load(words, (x, first + (k - turn & 7) * _V), none)
                runs = runs[1:] + (runs[0] + popcount_bytes(run),)  # noqa: RUF005 (numba cannot unpack)
        for k in range(7):
            _add(counts, (block, plane * BINS + 1 + 8 * k + turn, t), runs[0] - runs[1])
            runs = runs[1:] + (none,)  # noqa: RUF005


@_helper
def _add(counts: np.ndarray, place: tuple[int, int, int], in_bytes: Any) -> None:
    """Add the sum of the four bytes of each word to `counts`, from `place` on."""
    in_halves = (in_bytes & 0x00FF00FF) + (in_bytes >> 8 & 0x00FF00FF)
    store(counts, place, load(counts, place, in_bytes) + (in_halves + (in_halves >> 16) & 0xFFFF))
