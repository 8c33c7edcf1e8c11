"""Low-frequency DCT coefficients of a mouth (Sui et al. 3.1, Eq. 1)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
from chavf_lib.features.cosine_kernel import LANES, folded_dct
from chavf_lib.features.dynamics import mean_normalise, with_deltas


def dct(video: ArrayLike, count: int = 32) -> np.ndarray:
    """The first `count` coefficients of each frame's orthonormal DCT-II, in the order of `zigzag`.

    Takes (T, H, W) gray levels or depths, and returns (T, count) float32.

    Examples
    --------
    >>> dct(np.ones((3, 50, 50)), count=2).round(3)[0].tolist()
    [50.0, 0.0]
    """
    frames = video_array(video)
    _, height, width = frames.shape
    count = whole_number("count", count, most=height * ((width + 1) // 2))
    if pad := max(0, LANES + 1 - width) // 2:
        frames = np.pad(frames, [(0, 0), (0, 0), (pad, pad)])
    return folded_dct(frames, *_plan(height, width, count, pad))


def dynamic_dct(video: ArrayLike, count: int = 32, reach: int = 1, normalise: bool = True) -> np.ndarray:
    """The paper's DCT feature, (T, 3 * count): `dct` with deltas and delta-deltas, less their means.

    Deltas reach one frame each way, which at video rates is nearest to the 20 ms usual for audio.
    """
    features = with_deltas(dct(video, count), reach)
    return mean_normalise(features) if normalise else features


def zigzag(height: int, width: int, count: int) -> np.ndarray:
    """(count, 2) vertical and horizontal frequencies: JPEG's zig-zag scan, without the odd columns.

    A mouth is nearly symmetric, and a symmetric image has nothing in the odd columns.

    Examples
    --------
    >>> zigzag(50, 50, 5).tolist()
    [[0, 0], [1, 0], [2, 0], [0, 2], [1, 2]]
    """
    cells = [(u, v) for u in range(height) for v in range(0, width, 2)]
    return np.array(sorted(cells, key=lambda cell: (sum(cell), cell[1 - sum(cell) % 2]))[:count])


@lru_cache(maxsize=32)
def _plan(height: int, width: int, count: int, pad: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Top halves of the vertical cosines; the left half of each coefficient's horizontal one; its row."""
    u, v = zigzag(height, width, count).T
    across = _half_cosines(width, v)
    across = np.pad(across, [(0, 0), (pad, -(pad + across.shape[1]) % LANES)])
    return _half_cosines(height, np.arange(u.max() + 1)), across, u.copy()


def _half_cosines(size: int, frequencies: np.ndarray) -> np.ndarray:
    u, middles = frequencies[:, None], np.arange((size + 1) // 2) + 0.5
    share = np.where(middles == size / 2, 0.5, 1)  # folding counts the middle pixel of an odd size twice
    return (share * np.sqrt((2 - (u == 0)) / size) * np.cos(np.pi * middles * u / size)).astype(np.float32)
