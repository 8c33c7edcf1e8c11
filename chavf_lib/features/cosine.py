"""Low-frequency DCT coefficients of a mouth (Sui et al. 3.1, Eq. 1)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
from chavf_lib.features.cosine_kernel import VECTOR_WIDTH, folded_dct
from chavf_lib.features.dynamics import mean_normalise, with_deltas


def dct(video: ArrayLike, count: int = 32) -> np.ndarray:
    """Compute the lowest coefficients of each frame's orthonormal DCT-II (Sui et al. Eq. 1, lesson 02).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.
    count : int
        The number of coefficients, which are taken in the order of `zigzag`.

    Returns
    -------
    ndarray of float32, shape (T, count)

    Examples
    --------
    >>> dct(np.ones((3, 50, 50)), count=2).round(3)[0].tolist()
    [50.0, 0.0]
    """
    frames = video_array(video)
    _, height, width = frames.shape
    count = whole_number("count", count, most=height * ((width + 1) // 2))
    if pad := max(0, VECTOR_WIDTH + 1 - width) // 2:
        frames = np.pad(frames, [(0, 0), (0, 0), (pad, pad)])
    return folded_dct(frames, *_cosine_tables(height, width, count, pad))


def dynamic_dct(video: ArrayLike, count: int = 32, reach: int = 1, normalise: bool = True) -> np.ndarray:
    """Compute `dct` with its deltas and delta-deltas: the DCT feature of Sui et al. 3.1 (lesson 02).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths.
    count : int
        The number of coefficients.
    reach : int
        Frames on each side for a delta. At video rates, 1 is nearest to the 20 ms usual for audio.
    normalise : bool
        Whether to subtract the utterance's mean.

    Returns
    -------
    ndarray of float32, shape (T, 3 * count)

    Examples
    --------
    >>> dynamic_dct(np.ones((3, 50, 50))).shape
    (3, 96)
    """
    features = with_deltas(dct(video, count), reach)
    return mean_normalise(features) if normalise else features


def zigzag(height: int, width: int, count: int) -> np.ndarray:
    """List DCT frequencies in JPEG's zig-zag order, without the odd columns (Sui et al. 3.1, lesson 02).

    A mouth is nearly symmetric, and a symmetric image has nothing in the odd columns.

    Parameters
    ----------
    height, width : int
        The size of a frame in pixels.
    count : int
        The most frequencies to list.

    Returns
    -------
    ndarray of int, shape (count, 2)
        The vertical and the horizontal frequency of each coefficient.

    Examples
    --------
    >>> zigzag(50, 50, 5).tolist()
    [[0, 0], [1, 0], [2, 0], [0, 2], [1, 2]]
    """
    cells = [(u, v) for u in range(height) for v in range(0, width, 2)]
    return np.array(sorted(cells, key=lambda cell: (sum(cell), cell[1 - sum(cell) % 2]))[:count])


@lru_cache(maxsize=32)
def _cosine_tables(
    height: int, width: int, count: int, pad: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the arguments `down`, `across` and `row_of` of `folded_dct`."""
    u, v = zigzag(height, width, count).T
    across = _half_cosines(width, v)
    across = np.pad(across, [(0, 0), (pad, -(pad + across.shape[1]) % VECTOR_WIDTH)])
    return _half_cosines(height, np.arange(u.max() + 1)), across, u.copy()


def _half_cosines(size: int, frequencies: np.ndarray) -> np.ndarray:
    """Return the first half of the orthonormal DCT-II basis vector of each frequency."""
    u, middles = frequencies[:, None], np.arange((size + 1) // 2) + 0.5
    share = np.where(middles == size / 2, 0.5, 1)  # folding counts the middle pixel of an odd size twice
    return (share * np.sqrt((2 - (u == 0)) / size) * np.cos(np.pi * middles * u / size)).astype(np.float32)
