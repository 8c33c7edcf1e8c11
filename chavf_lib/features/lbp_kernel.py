"""The inner loops of LBP-TOP, which never form a pixel's code.

Each lane of a vector is a frame. Each bit of a 32-bit word is a pixel in one column of a block, and says
whether a certain neighbour is at least as bright. A uniform pattern is one run of ones, so its bin is
settled by the neighbours at which the run starts and ends. The count of that bin is then the number of
bits that two words share.

Neighbours are numbered anticlockwise from the right. In the planes with time the past is up, and in YT
the right is down the image. A bilinear blend is made one axis at a time, as a + ratio * b: that is
1 + ratio times too large, so the centre is scaled to match.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from chavf_lib.simd import aligned, filled, if_at_least, load, ones, store

BINS = 59
LANES = 16  # frames
ROWS = 32  # bits in a word
COLUMNS = 31  # whose counts of up to 8 can be summed in a byte

_L, _PAIR, _WORD = LANES, 2 * LANES, np.uint32
_XY, _XT, _YT, _WORDS = range(0, 32 * LANES, 8 * LANES)  # where a column keeps each 8 words
_ACROSS = 2  # the row of `blends` that holds those along x
_helper = register_jitable(forceinline=True, _nrt=False, error_model="numpy")  # without reference counts


class Work(NamedTuple):
    """Room for the columns within reach, small enough to stay in the first-level cache."""

    pixels: np.ndarray  # column x is in row x % len(pixels), which is a power of 2
    blends: np.ndarray  # pairs, before and after a pixel: in time for even and for odd x, and along x
    words: np.ndarray  # a row for each column of the frame

    @classmethod
    def of(cls, width: int, radius: int, real: type) -> "Work":
        column = (ROWS + 2 * radius) * LANES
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
    """Add to the (blocks, 3 * BINS, frames) `counts`. The frames are a multiple of `LANES`.

    `video` is (H, W, frames) int8 or float64, with `time_radius` more frames at each end. A blend that
    is under the centre by less than `margin` ties with it. Each of `bands` is a top, a height of up to
    `ROWS`, and a block; each of `strips` is a left edge, a width of up to `COLUMNS`, and how many blocks on.
    """
    for t in range(0, counts.shape[2], LANES):
        for band in range(len(bands)):
            top, rows, first = bands[band, 0], bands[band, 1], bands[band, 2]
            _compare(video, t + time_radius, top, rows, radius, time_radius, margin, work)
            for j in range(len(strips)):
                left, right, block = strips[j, 0], strips[j, 0] + strips[j, 1], first + strips[j, 2]
                for plane in range(3):
                    _tally(work.words, left, right, plane, rows, counts, block, t)


@_helper
def _compare(
    video: np.ndarray, t: int, top: int, rows: int, radius: int, time_radius: int, margin: float, work: Work
) -> None:
    """Fill in the words of one band, for the frames from t on."""
    height, width, _ = video.shape
    pixels, blends, _ = work
    near, time_near = int(radius / sqrt(2)), int(time_radius / sqrt(2))
    ratio, time_ratio = 1 / (near + 1 - radius / sqrt(2)) - 1, 1 / (time_near + 1 - time_radius / sqrt(2)) - 1
    in_space, in_time = (radius, rows, ratio, ratio, margin), (radius, rows, ratio, time_ratio, margin)
    real, wrap = filled(pixels[0, 0], LANES), len(pixels) - 1
    for x in range(-2 * radius, width + near + 1):
        own, ahead = min(max(x, 0), width - 1), min(max(x + radius, 0), width - 1)
        now, last = x & 1, 1 - (x & 1)
        for i in range(rows + 2 * radius):
            y = min(max(top - radius + i, 0), height - 1)
            store(pixels, (x + radius & wrap, i * _L), load(video, (y, ahead, t), real))
            for side in range(2):
                a = load(video, (y, own, t + (2 * side - 1) * time_near), real)
                b = load(video, (y, own, t + (2 * side - 1) * (time_near + 1)), real)
                store(blends, (now, i * _PAIR + side * _L), a + time_ratio * b)
        # In XT, this column and the last give the left diagonals of one column and the right of another.
        if 0 <= x + near < width:
            _diagonals(work, x + near, _XT + 3 * _L, _XT + 5 * _L, now, 0, last, 0, in_time)
        if x > near:
            _diagonals(work, x - near - 1, _XT + _L, _XT + 7 * _L, last, 0, now, 0, in_time)
        if 0 <= x < width:
            for i in range(rows + 2 * radius):
                for side in range(2):
                    a = load(pixels, (x + (2 * side - 1) * near & wrap, i * _L), real)
                    b = load(pixels, (x + (2 * side - 1) * (near + 1) & wrap, i * _L), real)
                    store(blends, (_ACROSS, i * _PAIR + side * _L), a + ratio * b)
            _axes(video, t, top, rows, radius, time_radius, work, x)
            _diagonals(work, x, _XY + 5 * _L, _XY + 7 * _L, _ACROSS, near, _ACROSS, near + 1, in_space)
            _diagonals(work, x, _XY + 3 * _L, _XY + _L, _ACROSS, -near, _ACROSS, -near - 1, in_space)
            _diagonals(work, x, _YT + _L, _YT + 7 * _L, now, near, now, near + 1, in_time)
            _diagonals(work, x, _YT + 3 * _L, _YT + 5 * _L, now, -near, now, -near - 1, in_time)


@_helper
def _axes(
    video: np.ndarray, t: int, top: int, rows: int, radius: int, time_radius: int, work: Work, x: int
) -> None:
    """The even neighbours of column x. Each lies in two planes."""
    pixels, wrap = work.pixels, len(work.pixels) - 1
    real, raw, bit = filled(pixels[0, 0], LANES), filled(video[0, 0, 0], LANES), filled(_WORD(1), LANES)
    right = left = up = down = past = future = bit ^ bit
    for y in range(rows):
        i = (y + radius) * _L
        centre = load(pixels, (x & wrap, i), real)
        right = if_at_least(load(pixels, (x + radius & wrap, i), real), centre, right | bit, right)
        left = if_at_least(load(pixels, (x - radius & wrap, i), real), centre, left | bit, left)
        up = if_at_least(load(pixels, (x & wrap, i - radius * _L), real), centre, up | bit, up)
        down = if_at_least(load(pixels, (x & wrap, i + radius * _L), real), centre, down | bit, down)
        own = load(video, (top + y, x, t), raw)
        past = if_at_least(load(video, (top + y, x, t - time_radius), raw), own, past | bit, past)
        future = if_at_least(load(video, (top + y, x, t + time_radius), raw), own, future | bit, future)
        bit = bit + bit
    for k, word in enumerate((right, up, left, down, right, past, left, future, down, past, up, future)):
        store(work.words, (x, k * _PAIR), word)


@_helper
def _diagonals(
    work: Work, x: int, first: int, second: int, near: int, down: int, far: int, further: int, plane: tuple
) -> None:
    """Two odd neighbours of column x, from rows `near` and `far` of the blends, so many pixels lower."""
    pixels, blends, words = work
    radius, rows, ratio, first_ratio, margin = plane
    real, bit = filled(pixels[0, 0], LANES), filled(_WORD(1), LANES)
    scale = (1 + ratio) * (1 + first_ratio)
    before = after = bit ^ bit
    for y in range(radius, radius + rows):
        least = scale * load(pixels, (x & len(pixels) - 1, y * _L), real) - scale * margin
        i, j = (y + down) * _PAIR, (y + further) * _PAIR
        blend = load(blends, (near, i), real) + ratio * load(blends, (far, j), real)
        before = if_at_least(blend, least, before | bit, before)
        blend = load(blends, (near, i + _L), real) + ratio * load(blends, (far, j + _L), real)
        after = if_at_least(blend, least, after | bit, after)
        bit = bit + bit
    store(words, (x, first), before)
    store(words, (x, second), after)


@_helper
def _tally(
    words: np.ndarray, left: int, right: int, plane: int, rows: int, counts: np.ndarray, block: int, t: int
) -> None:
    """Count one plane's patterns in some columns. Pixels with several runs are cleared from the words."""
    first, every = plane * _XT, filled(_WORD((1 << rows) - 1), LANES)
    none = dark = bright = rough = every ^ every
    for x in range(left, right):
        once = twice = none
        last = load(words, (x, first + 7 * _L), none)
        for k in range(8):
            word = load(words, (x, first + k * _L), none)
            start = word & (last ^ every)
            once, twice, last = once | start, twice | once & start, word
        dark = dark + ones((once | last) ^ every)
        bright = bright + ones((once ^ every) & last)
        rough = rough + ones(twice)
        for k in range(8):
            store(words, (x, first + k * _L), load(words, (x, first + k * _L), none) & (twice ^ every))
    _add(counts, (block, plane * BINS, t), dark)
    _add(counts, (block, plane * BINS + BINS - 2, t), bright)
    _add(counts, (block, plane * BINS + BINS - 1, t), rough)
    for turn in range(8):
        # How many runs from this start have at least 1 to 7 ones. Rotating them keeps each in a register.
        runs = none, none, none, none, none, none, none
        for x in range(left, right):
            run = load(words, (x, first + (7 - turn & 7) * _L), none) ^ every
            for k in range(7):
                run = run & load(words, (x, first + (k - turn & 7) * _L), none)
                runs = runs[1:] + (runs[0] + ones(run),)  # noqa: RUF005, as numba cannot unpack here
        for k in range(7):
            _add(counts, (block, plane * BINS + 1 + 8 * k + turn, t), runs[0] - runs[1])
            runs = runs[1:] + (none,)  # noqa: RUF005


@_helper
def _add(counts: np.ndarray, place: tuple[int, int, int], in_bytes: Any) -> None:
    in_halves = (in_bytes & 0x00FF00FF) + (in_bytes >> 8 & 0x00FF00FF)
    store(counts, place, load(counts, place, in_bytes) + (in_halves + (in_halves >> 16) & 0xFFFF))
