"""Operations along time on (T, D) features: deltas, mean normalisation and changes of frame rate."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, whole_number

HMM_RATE = 100.0  # frames a second


def with_deltas(features: ArrayLike, reach: int = 2) -> np.ndarray:
    """Append deltas and delta-deltas to features (Sui et al. 3.1, lesson 02).

    A delta is the least-squares slope over nearby frames, with the end frames repeated, as in HTK.

    Parameters
    ----------
    features : array_like, shape (T, D)
    reach : int
        The number of frames on each side that a slope is fitted to.

    Returns
    -------
    ndarray of float32, shape (T, 3 D)
        The features, their deltas, and the deltas of those.

    Examples
    --------
    >>> with_deltas(np.arange(9.0)[:, None])[4].tolist()
    [4.0, 1.0, 0.0]
    """
    static = np.ascontiguousarray(finite_array("features", features, ("frames", "values")), np.float32)
    deltas = _deltas(static, whole_number("reach", reach))
    return np.hstack([static, deltas, _deltas(deltas, reach)])


def mean_normalise(features: np.ndarray) -> np.ndarray:
    """Subtract the utterance's mean, and with it much of the speaker's looks and the lighting (lesson 02).

    Parameters
    ----------
    features : ndarray, shape (T, D)

    Returns
    -------
    ndarray of float32, shape (T, D)

    Examples
    --------
    >>> mean_normalise(np.array([[1], [3]])).tolist()
    [[-1.0], [1.0]]
    """
    return (features - features.mean(axis=0, dtype=np.float64)).astype(np.float32)


def to_hmm_rate(features: np.ndarray, rate: float) -> np.ndarray:
    """Interpolate features linearly to the HMMs' 100 frames a second (Sui et al. 4.1.1, lesson 02).

    Parameters
    ----------
    features : ndarray, shape (T, D)
    rate : float
        Their frames a second.

    Returns
    -------
    ndarray of float32, shape (round(T * 100 / rate), D)
        The last frame is held until its time is up.

    Examples
    --------
    >>> to_hmm_rate(np.array([[0], [2]]), 50).ravel().tolist()
    [0.0, 1.0, 2.0, 2.0]
    """
    place = np.minimum(
        np.arange(max(1, round(len(features) * HMM_RATE / rate))) * rate / HMM_RATE, len(features) - 1
    )
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    values = features.astype(np.float32)
    return values[before] + (place - before).astype(np.float32)[:, None] * (values[after] - values[before])


def from_hmm_rate(labels: np.ndarray, rate: float, frames: int) -> np.ndarray:
    """Pick the label that is current at each video frame, from labels at 100 a second (lesson 03).

    Parameters
    ----------
    labels : ndarray, shape (N, ...)
        For example the HMM states of an alignment. The last is repeated if the video is longer.
    rate : float
        The video's frames a second.
    frames : int
        The number of video frames.

    Returns
    -------
    ndarray, shape (frames, ...)

    Examples
    --------
    >>> from_hmm_rate(np.arange(12), 25, 3).tolist()
    [0, 4, 8]
    """
    return labels[np.minimum(np.rint(np.arange(frames) * HMM_RATE / rate).astype(int), len(labels) - 1)]


@njit(cache=True, nogil=True)
def _deltas(values: np.ndarray, reach: int) -> np.ndarray:
    frames, size = values.shape
    deltas = np.zeros((frames, size), np.float32)
    for t in range(frames):
        for k in range(1, reach + 1):
            weight = np.float32(3 * k / (reach * (reach + 1) * (2 * reach + 1)))
            later, earlier = min(t + k, frames - 1), max(t - k, 0)
            for d in range(size):
                deltas[t, d] += weight * (values[later, d] - values[earlier, d])
    return deltas
