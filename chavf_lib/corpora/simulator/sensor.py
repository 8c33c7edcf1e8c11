"""What a stereo camera does to a perfect picture: noise, spikes and holes."""

import cv2
import numpy as np
from numba import njit

GRAY_NOISE = 2.0  # gray levels, standard deviation
DEPTH_NOISE = 1.0  # mm, standard deviation
PATCH = 4  # pixels over which stereo errors agree, because matching windows overlap
SPIKE_SHARE, SPIKE_SIZE = 0.001, 12.0  # share of pixels; mm, standard deviation
DARK = 25.0  # gray level at which half the matches fail
LOST_ANYWHERE = 2.7  # standard deviations of bad luck at which even bright skin finds no match


def _patches(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Noise of about unit variance, correlated over PATCH pixels; frames are drawn as one tall image."""
    rows, columns = int(np.prod(shape[:-1])), shape[-1]
    coarse = rng.standard_normal((rows // PATCH + 1, columns // PATCH + 1), dtype=np.float32)
    fine = cv2.resize(coarse, None, fx=PATCH, fy=PATCH, interpolation=cv2.INTER_CUBIC)
    return 1.15 * fine[:rows, :columns].reshape(shape)  # interpolation loses some variance


def sense(gray: np.ndarray, depth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """From (..., H, W) float32 truth to uint8 gray, and float32 depth in mm with 0 in its holes."""
    measured = depth + DEPTH_NOISE * _patches(rng, depth.shape)
    spikes = rng.integers(depth.size, size=round(SPIKE_SHARE * depth.size))
    measured.flat[spikes] += rng.normal(0, SPIKE_SIZE, len(spikes))
    measured[_patches(rng, depth.shape) > np.minimum(2 * (gray / DARK - 1), LOST_ANYWHERE)] = 0
    noisy = gray + GRAY_NOISE * rng.standard_normal(gray.shape, dtype=np.float32)
    return np.rint(noisy).clip(0, 255).astype(np.uint8), measured


@njit(cache=True, nogil=True)
def fill_holes(depth: np.ndarray) -> None:
    """Fill the zeros of (T, H, W) `depth` in place, with a mean of the nearest valid pixel in each direction.

    Nearer pixels weigh more, so the fill meets the rim of its hole without a step.
    """
    frames, rows, columns = depth.shape
    for t in range(frames):
        for row in range(rows):
            for column in range(columns):
                if depth[t, row, column] > 0:
                    continue
                total = weight = 0.0
                for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                    i, j, steps = row + down, column + across, 1
                    while 0 <= i < rows and 0 <= j < columns:
                        if depth[t, i, j] > 0:
                            total, weight = total + depth[t, i, j] / steps, weight + 1 / steps
                            break
                        i, j, steps = i + down, j + across, steps + 1
                depth[t, row, column] = total / weight
