"""Operations along time on (T, D) feature tracks."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, whole_number

HMM_RATE = 100.0  # frames a second


def with_deltas(features: ArrayLike, reach: int = 2) -> np.ndarray:
    """(T, 3 D) float32: the features, their slopes, and the slopes' slopes.

    A slope is a least-squares fit to `reach` frames on each side, with the end frames repeated, as in HTK.

    Examples
    --------
    >>> with_deltas(np.arange(9.0)[:, None])[4].tolist()
    [4.0, 1.0, 0.0]
    """
    static = np.ascontiguousarray(finite_array("features", features, ("frames", "values")), np.float32)
    slopes = _slopes(static, whole_number("reach", reach))
    return np.hstack([static, slopes, _slopes(slopes, reach)])


def mean_normalise(features: np.ndarray) -> np.ndarray:
    """Remove the utterance's mean, and with it much of the speaker's looks and the lighting."""
    return (features - features.mean(axis=0, dtype=np.float64)).astype(np.float32)


def to_hmm_rate(features: np.ndarray, rate: float) -> np.ndarray:
    """Interpolate features at `rate` frames a second to 100, linearly, to the end of the last frame."""
    place = np.minimum(
        np.arange(max(1, round(len(features) * HMM_RATE / rate))) * rate / HMM_RATE, len(features) - 1
    )
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    values = features.astype(np.float32)
    return values[before] + (place - before).astype(np.float32)[:, None] * (values[after] - values[before])


def from_hmm_rate(labels: np.ndarray, rate: float, frames: int) -> np.ndarray:
    """The label that is current at each of `frames` video frames, from labels at 100 a second."""
    return labels[np.minimum(np.rint(np.arange(frames) * HMM_RATE / rate).astype(int), len(labels) - 1)]


@njit(cache=True, nogil=True)
def _slopes(values: np.ndarray, reach: int) -> np.ndarray:
    frames, size = values.shape
    slopes = np.zeros((frames, size), np.float32)
    for t in range(frames):
        for k in range(1, reach + 1):
            weight = np.float32(3 * k / (reach * (reach + 1) * (2 * reach + 1)))
            later, earlier = min(t + k, frames - 1), max(t - k, 0)
            for d in range(size):
                slopes[t, d] += weight * (values[later, d] - values[earlier, d])
    return slopes
