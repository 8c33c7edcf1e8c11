"""Low-frequency DCT coefficients of a mouth (Sui et al. 3.1, Eq. 1)."""

from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from chavf_lib.checks import video_array, whole_number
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
    coefficients = np.empty((len(frames), count), np.float32)
    _transform(frames, *_plan(height, width, count), coefficients)
    return coefficients


def dynamic_dct(video: ArrayLike, count: int = 32, reach: int = 1) -> np.ndarray:
    """The paper's DCT feature, (T, 3 * count): `dct` with deltas and delta-deltas, less their means.

    Deltas reach one frame each way, which at video rates is nearest to the 20 ms usual for audio.
    """
    return mean_normalise(with_deltas(dct(video, count), reach))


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
def _plan(height: int, width: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cells = zigzag(height, width, count)

    def basis(size: int, frequencies: np.ndarray) -> np.ndarray:
        u = frequencies[:, None]
        return (np.sqrt((2 - (u == 0)) / size) * np.cos(np.pi * (np.arange(size) + 0.5) * u / size)).astype(
            np.float32
        )

    return basis(height, np.arange(cells[:, 0].max() + 1)), basis(width, cells[:, 1]), cells[:, 0].copy()


@njit(cache=True, nogil=True, fastmath=True)
def _transform(
    video: np.ndarray, down: np.ndarray, across: np.ndarray, row_of: np.ndarray, out: np.ndarray
) -> None:
    frames, height, width = video.shape
    rows = np.empty((len(down), width), np.float32)
    for t in range(frames):
        rows[:] = 0
        for u in range(len(down)):
            for y in range(height):
                for x in range(width):
                    rows[u, x] += down[u, y] * np.float32(video[t, y, x])
        for k in range(len(row_of)):
            total = np.float32(0)
            for x in range(width):
                total += rows[row_of[k], x] * across[k, x]
            out[t, k] = total
