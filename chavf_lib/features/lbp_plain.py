"""LBP-TOP written straight from its definition, to be read and changed (Sui et al. 3.2)."""

from itertools import pairwise, product

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.features.lbp import checked_arguments


def lbp_top_plain(
    video: ArrayLike, radius: int = 3, time_radius: int = 3, blocks: tuple[int, int] = (2, 5)
) -> np.ndarray:
    """Compute the same histograms as `lbp_top`, slowly, in plain NumPy (Sui et al. 3.2, lesson 02).

    Parameters
    ----------
    video, radius, time_radius, blocks
        As for `lbp_top`, which is the fast SIMD version.

    Returns
    -------
    ndarray, shape (T, rows * columns * 3 * 59)
        Exactly the counts that `lbp_top` returns.

    Examples
    --------
    >>> lbp_top_plain(np.zeros((4, 10, 10))).shape
    (4, 1770)
    """
    frames, radius, time_radius, rows, columns = checked_arguments(video, radius, time_radius, blocks)
    frames, radii = frames.astype(float), np.array([time_radius, radius, radius])
    tie = 32 * np.spacing(np.abs(frames).max())  # Interpolation may round an equal neighbour down this far.
    planes = []
    for axes in [1, 2], [0, 2], [0, 1]:  # XY, XT and YT
        bits = []
        for k in range(8):  # anticlockwise from the right; the odd neighbours lie between pixels
            offset = np.zeros(3)
            offset[axes] = radii[axes] * np.array([-np.sin(k * np.pi / 4), np.cos(k * np.pi / 4)])
            bits.append(_difference(frames, offset if k % 2 else offset.round()) >= -tie * (k % 2))
        planes.append(_uniform_bin(np.array(bits)))
    bins, (count, height, width) = np.stack(planes, axis=1), frames.shape
    ys, xs = np.arange(rows + 1) * height // rows, np.arange(columns + 1) * width // columns
    cells = product(range(count), pairwise(ys), pairwise(xs), range(3))
    counts = [np.bincount(bins[t, p, slice(*y), slice(*x)].ravel(), minlength=59) for t, y, x, p in cells]
    return np.reshape(counts, (count, -1)).astype(np.min_scalar_type(np.diff(ys).max() * np.diff(xs).max()))


def _difference(frames: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Return each pixel's neighbour at `offset` less the pixel, by linear interpolation, repeating edges."""
    neighbour = frames
    for axis, (whole, fraction) in enumerate(divmod(step, 1) for step in offset):
        index = np.arange(frames.shape[axis]) + int(whole)
        before, after = (neighbour.take(index + step, axis, mode="clip") for step in (0, 1))
        neighbour = before + fraction * (after - before)
    return neighbour - frames


def _uniform_bin(bits: np.ndarray) -> np.ndarray:
    """Number patterns of 8 bits: 0 has no ones, 1 to 56 one run of ones, 57 all ones, and 58 several runs."""
    starts = bits & ~np.roll(bits, 1, axis=0)
    runs, length, rotation = starts.sum(axis=0), bits.sum(axis=0), -starts.argmax(axis=0) % 8
    return np.select([runs == 0, runs == 1], [57 * bits[0], 1 + 8 * (length - 1) + rotation], 58)
