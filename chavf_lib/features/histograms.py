"""The histograms of the recipe `plus`, which go beyond both papers (lesson 11).

Each takes square roots, so that rare and common bins are about equally noisy, and then removes the clip's
mean, so that what is left is how the mouth changes and not how it looks.
"""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from chavf_lib.checks import video_array
from chavf_lib.errors import ChavfError
from chavf_lib.features.dynamics import mean_normalise
from chavf_lib.features.lbp import lbp_top

BLUR = 0.7  # standard deviation in pixels of the blur before gradients are taken
FAINT = 0.1  # A gradient under this share of the clip's mean magnitude counts less in `motion_histograms`.
_CHUNK = 4  # frames whose votes fit in the processor's cache


def pattern_histograms(video: ArrayLike) -> np.ndarray:
    """Compute the square roots of `lbp_top` with a time radius of 1, less the clip's mean (lesson 11).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.

    Returns
    -------
    ndarray of float32, shape (T, 1770)

    Examples
    --------
    >>> pattern_histograms(np.zeros((4, 50, 50), np.uint8)).shape
    (4, 1770)
    """
    return _normalised_sqrt(lbp_top(video, time_radius=1))


def edge_histograms(video: ArrayLike) -> np.ndarray:
    """Compute histograms of oriented gradients (HOG), in which strong edges count most (lesson 11).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.

    Returns
    -------
    ndarray of float32, shape (T, 280)
        Square roots, less the clip's mean, for 8 directions in 7 x 5 cells.

    Examples
    --------
    >>> edge_histograms(np.zeros((4, 50, 50))).shape
    (4, 280)
    """
    gradients = _gradients(video)[:, :2]
    magnitude = np.linalg.norm(gradients, axis=1, keepdims=True)
    # A vote is a fourth power, so this scaling makes it proportional to the gradient's magnitude.
    votes = _orientation_histograms(gradients / np.maximum(magnitude, 1e-6) ** 0.75, (7, 5))
    return _normalised_sqrt(votes / (votes.mean() or 1))


def motion_histograms(video: ArrayLike) -> np.ndarray:
    """Compute histograms of the directions of gradients in space and time (lesson 11).

    A moving edge is a tilted surface in the stack of frames, and the tilt is its speed.
    Contrast hardly counts.

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.

    Returns
    -------
    ndarray of float32, shape (T, 624)
        Square roots, less the clip's mean, for 26 directions in 6 x 4 cells.

    Examples
    --------
    >>> motion_histograms(np.zeros((4, 50, 50))).shape
    (4, 624)
    """
    gradients = _gradients(video)
    magnitude = np.linalg.norm(gradients, axis=1, keepdims=True)
    directions = gradients / (magnitude + FAINT * magnitude.mean() + 1e-6)
    return _normalised_sqrt(_orientation_histograms(directions, (6, 4)))


def _normalised_sqrt(histograms: np.ndarray) -> np.ndarray:
    return mean_normalise(np.sqrt(histograms, dtype=np.float32))


def _gradients(video: ArrayLike) -> np.ndarray:
    """Return the (T, 3, H, W) gradients of the blurred frames along x, y and time."""
    frames = video_array(video)
    if min(frames.shape[1:]) < 2:
        raise ChavfError(f"frames need two pixels each way to have a slope, not {frames.shape[1:]}")
    level = (frames - frames.mean()).astype(np.float32)
    smooth = _blur(frames.shape[1]) @ level @ _blur(frames.shape[2]).T
    in_time = np.gradient(smooth, axis=0) if len(frames) > 1 else np.zeros_like(smooth)
    return np.stack([*np.gradient(smooth, axis=(2, 1)), in_time], axis=1)


def _orientation_histograms(vectors: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """Sum in each cell the fourth power of each vector's positive component along each direction.

    The directions are those from a pixel to its 8 neighbours in space, or its 26 in space and time.
    """
    frames, axes, height, width = vectors.shape
    directions = np.array([step for step in product((-1, 0, 1), repeat=axes) if any(step)], np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    down, across, pooled = _cell_weights(height, cells[0]), _cell_weights(width, cells[1]).T, []
    for first in range(0, frames, _CHUNK):
        votes = directions @ vectors[first : first + _CHUNK].reshape(-1, axes, height * width)
        np.maximum(votes, 0, out=votes)
        np.square(np.square(votes, out=votes), out=votes)
        pooled.append(down @ (votes.reshape(-1, width) @ across).reshape(-1, height, cells[1]))
    return np.concatenate(pooled).reshape(frames, -1)


@lru_cache(maxsize=32)
def _blur(size: int) -> np.ndarray:
    return gaussian_filter1d(np.eye(size, dtype=np.float32), BLUR, axis=0, mode="nearest")


@lru_cache(maxsize=32)
def _cell_weights(size: int, count: int) -> np.ndarray:
    """Return (count, size) bell-shaped weights of the cells, which overlap so that a shift changes little."""
    distance = (np.arange(size) + 0.5) * count / size - 0.5 - np.arange(count)[:, None]
    weights = np.exp(-2 * distance**2) + 1e-12  # tinier float32 numbers would be slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
