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

BLUR = 0.7  # pixels, before any slope is taken
FAINT = 0.1  # of the clip's mean slope; the direction of a fainter one counts less
_CHUNK = 4  # frames whose votes fit in the processor's cache


def pattern_histograms(video: ArrayLike) -> np.ndarray:
    """(T, 1770) from `lbp_top`, with the neighbours in time one frame away."""
    return _centred_roots(lbp_top(video, time_radius=1))


def edge_histograms(video: ArrayLike) -> np.ndarray:
    """(T, 280) histograms of oriented gradients: 8 directions in 7 x 5 cells. Steep edges count most.

    Examples
    --------
    >>> edge_histograms(np.zeros((4, 50, 50))).shape
    (4, 280)
    """
    slopes = _slopes(video)[:, :2]
    steepness = np.linalg.norm(slopes, axis=1, keepdims=True)
    votes = _votes(slopes / np.maximum(steepness, 1e-6) ** 0.75, (7, 5))  # a vote is a fourth power
    return _centred_roots(votes / (votes.mean() or 1))


def motion_histograms(video: ArrayLike) -> np.ndarray:
    """(T, 624) histograms of gradients in space and time: 26 directions in 6 x 4 cells.

    An edge that moves is a tilted sheet in the stack of frames, and the tilt is its speed.
    Contrast hardly counts.
    """
    slopes = _slopes(video)
    steepness = np.linalg.norm(slopes, axis=1, keepdims=True)
    return _centred_roots(_votes(slopes / (steepness + FAINT * steepness.mean() + 1e-6), (6, 4)))


def _centred_roots(histograms: np.ndarray) -> np.ndarray:
    return mean_normalise(np.sqrt(histograms, dtype=np.float32))


def _slopes(video: ArrayLike) -> np.ndarray:
    """(T, 3, H, W) across, down and in time."""
    frames = video_array(video)
    if min(frames.shape[1:]) < 2:
        raise ChavfError(f"frames need two pixels each way to have a slope, not {frames.shape[1:]}")
    level = (frames - frames.mean()).astype(np.float32)
    smooth = _blur(frames.shape[1]) @ level @ _blur(frames.shape[2]).T
    in_time = np.gradient(smooth, axis=0) if len(frames) > 1 else np.zeros_like(smooth)
    return np.stack([*np.gradient(smooth, axis=(2, 1)), in_time], axis=1)


def _votes(vectors: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """Each pixel votes for the directions to its neighbours, by the fourth power of its part along them."""
    frames, axes, height, width = vectors.shape
    directions = np.array([step for step in product((-1, 0, 1), repeat=axes) if any(step)], np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    down, across, pooled = _cells(height, cells[0]), _cells(width, cells[1]).T, []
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
def _cells(size: int, count: int) -> np.ndarray:
    """(count, size) bell-shaped weights, which overlap so that a small shift changes little."""
    distance = (np.arange(size) + 0.5) * count / size - 0.5 - np.arange(count)[:, None]
    weights = np.exp(-2 * distance**2) + 1e-12  # tinier float32 numbers would be slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
