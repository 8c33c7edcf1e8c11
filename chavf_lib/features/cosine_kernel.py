"""The inner loops of the DCT. Half a row of a mouth crop is handled as one SIMD vector."""

import numpy as np
from numba import njit

from chavf_lib.simd import filled, load, reverse, store, total

VECTOR_WIDTH = 32  # float32 elements in a SIMD vector


@njit(cache=True, nogil=True)
def folded_dct(video: np.ndarray, down: np.ndarray, across: np.ndarray, row_of: np.ndarray) -> np.ndarray:
    """Compute DCT coefficients from frames folded in four, as each cosine is even or odd about the middle.

    `down` holds the top half of each vertical cosine, `across` the left half of each coefficient's horizontal
    cosine, and `row_of` each coefficient's row of `down`. Frames must be at least `VECTOR_WIDTH` wide, and
    `across` a multiple of that.
    """
    frames, height, width = video.shape
    half, zeros = down.shape[1], filled(np.float32(0), VECTOR_WIDTH)
    folded = np.empty((2, half, VECTOR_WIDTH), np.float32)  # top plus bottom, and top minus bottom
    rows = np.empty((len(down), VECTOR_WIDTH), np.float32)
    out = np.zeros((frames, len(row_of)), np.float32)
    for t in range(frames):
        for x in range(0, across.shape[1], VECTOR_WIDTH):
            mirror = width - VECTOR_WIDTH - x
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
