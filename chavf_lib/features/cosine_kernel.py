"""The inner loops of the DCT. Half a row of a mouth crop is handled as one vector."""

import numpy as np
from numba import njit

from chavf_lib.simd import filled, load, reverse, store, total

LANES = 32


@njit(cache=True, nogil=True)
def folded_dct(video: np.ndarray, down: np.ndarray, across: np.ndarray, row_of: np.ndarray) -> np.ndarray:
    """Each cosine is even or odd about the middle, so a frame folded in four has all that is needed.

    Frames must be at least `LANES` wide, and `across` a multiple of that.
    """
    frames, height, width = video.shape
    half, zeros = down.shape[1], filled(np.float32(0), LANES)
    folded = np.empty((2, half, LANES), np.float32)  # top plus bottom, and top minus bottom
    rows = np.empty((len(down), LANES), np.float32)
    out = np.zeros((frames, len(row_of)), np.float32)
    for t in range(frames):
        for x in range(0, across.shape[1], LANES):
            mirror = width - LANES - x
            for y in range(half):
                z = height - 1 - y
                top = load(video, (t, y, x), zeros) + reverse(load(video, (t, y, mirror), zeros))
                bottom = load(video, (t, z, x), zeros) + reverse(load(video, (t, z, mirror), zeros))
                store(folded, (0, y, 0), top + bottom)
                store(folded, (1, y, 0), top - bottom)
            for u in range(len(down)):
                row = zeros
                for y in range(half):
                    row = row + down[u, y] * load(folded, (u % 2, y, 0), zeros)
                store(rows, (u, 0), row)
            for k in range(len(row_of)):
                out[t, k] += total(load(rows, (row_of[k], 0), zeros) * load(across, (k, x), zeros))
    return out
