"""Spikes, holes and noise in depth images, where 0 means unknown (Sui et al. 4.1.1)."""

import cv2
import numpy as np
from numba import njit

from chavf_lib.errors import ChavfError


def remove_spikes(depth: np.ndarray, *, tolerance: float = 6.0) -> np.ndarray:
    """Turn the outliers of a depth image into holes.

    A pixel stays if more than a third of the known pixels in the 5x5 square round it lie close to it.
    So a step, such as the edge of a lip, is kept.

    Parameters
    ----------
    depth : (H, W) array
        Millimetres, 0 where unknown.
    tolerance : float
        How many millimetres still count as close.

    Returns
    -------
    (H, W) float32 array
        The depth, with 0 in place of each spike.

    Examples
    --------
    >>> depth = np.full((5, 5), 800)
    >>> depth[2, 2] = 700
    >>> remove_spikes(depth)[2].tolist()
    [800.0, 800.0, 0.0, 800.0, 800.0]
    """
    if not tolerance > 0:
        raise ChavfError(f"tolerance must be a positive number of millimetres, not {tolerance!r}")
    return _despike(cv2.copyMakeBorder(_image(depth), 2, 2, 2, 2, cv2.BORDER_CONSTANT), float(tolerance))


def fill_holes(depth: np.ndarray) -> np.ndarray:
    """Fill the holes of a depth image by cubic interpolation.

    A hole is crossed along its row and along its column, and the shorter crossing counts for more.
    The cubics are monotone (PCHIP), since free ones turn the noise on a hole's rim into bulges.

    Parameters
    ----------
    depth : (H, W) array
        Millimetres, 0 where unknown.

    Returns
    -------
    (H, W) float32 array
        The depth without holes.

    Examples
    --------
    >>> fill_holes(np.array([[800, 0, 810]])).tolist()
    [[800.0, 805.0, 810.0]]
    """
    depth = _image(depth)
    if not depth.any():
        raise ChavfError("a depth image without any depth cannot be filled")
    while not depth.all():
        across, across_weight = _bridge_rows(depth)
        down, down_weight = (image.T for image in _bridge_rows(depth.T.copy()))
        weight = across_weight + down_weight
        np.divide(across * across_weight + down * down_weight, weight, out=depth, where=weight > 0)
    return depth


def smooth(depth: np.ndarray, *, sigma: float, gap: int = 0) -> np.ndarray:
    """Blur (H, W) depth with a Gaussian of `sigma` pixels. Only holes wider than `gap` pixels remain."""
    known = cv2.morphologyEx((depth > 0).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((gap | 1, gap | 1)))
    return cv2.GaussianBlur(fill_holes(depth), (0, 0), sigma) * known


def _image(depth: np.ndarray) -> np.ndarray:
    if depth.ndim != 2 or depth.size == 0:
        raise ChavfError(f"a depth image must have shape (H, W), not {depth.shape}")
    return np.where((depth > 0) & (depth < np.inf), depth, 0).astype(np.float32, order="C")


@njit(cache=True, nogil=True)
def _despike(padded: np.ndarray, tolerance: float) -> np.ndarray:
    kept = np.zeros((padded.shape[0] - 4, padded.shape[1] - 4), np.float32)
    for y in range(kept.shape[0]):
        for x in range(kept.shape[1]):
            depth, known, near = padded[y + 2, x + 2], 0, 0
            for row in range(5):
                for column in range(5):
                    known += padded[y + row, x + column] > 0
                    near += abs(padded[y + row, x + column] - depth) <= tolerance
            kept[y, x] = depth if 3 * near > known and near > 2 else 0
    return kept


@njit(cache=True, nogil=True)
def _bridge_rows(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A value and a weight for each hole, from its row; the weight is 0 elsewhere and in empty rows."""
    height, width = depth.shape
    values, weights = np.zeros((height, width)), np.zeros((height, width))
    for y in range(height):
        row, start = depth[y], -1
        for end in range(width + 1):
            if end < width and row[end] == 0:
                continue
            gap = end - start
            if gap > 1 and start >= 0 and end < width:
                rise = row[end] - row[start]
                first = (
                    _slope(row[start] - row[start - 1], rise, gap) if start > 0 and row[start - 1] else 0.0
                )
                last = _slope(row[end + 1] - row[end], rise, gap) if end + 1 < width and row[end + 1] else 0.0
                for x in range(start + 1, end):
                    t = (x - start) / gap
                    bend = gap * t * (1 - t) * (first * (1 - t) - last * t)
                    values[y, x], weights[y, x] = row[start] + rise * t * t * (3 - 2 * t) + bend, 1 / gap**2
            elif gap <= width:  # at the border, the last known value is a last resort
                for x in range(start + 1, end):
                    values[y, x], weights[y, x] = row[start if start >= 0 else end], 1e-3 / gap**2
            start = end
    return values, weights


@njit(cache=True, nogil=True)
def _slope(outside: float, rise: float, gap: int) -> float:
    """PCHIP's slope on a hole's rim: a weighted harmonic mean of the slopes outside and across the hole."""
    if outside * rise <= 0:
        return 0.0
    return 3 * (gap + 1) / ((2 * gap + 1) / outside + (gap + 2) * gap / rise)
