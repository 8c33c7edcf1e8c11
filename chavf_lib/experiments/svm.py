"""Classifying whole utterances: pooling over time, and a degree-2 SVM (Sui et al. 4.3)."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from chavf_lib.errors import ChavfError

COST = 10.0  # libsvm's C. The paper gives none; with more features than utterances it hardly matters.
NOTHING = 1e-5  # of a feature's spread over frames: a pooled spread under this is only rounding


def pool(track: np.ndarray, segments: int = 1) -> np.ndarray:
    """The mean of (T, D) features in each of some equal stretches of time, which may share a frame.

    Examples
    --------
    >>> pool(np.array([[0.0], [3], [6]]), segments=2).tolist()
    [1.0, 5.0]
    """
    edges = np.linspace(0, len(track), segments + 1)[:, None]
    shares = np.diff(np.clip(edges - np.arange(len(track)), 0, 1), axis=0)
    return (shares @ track).ravel() * segments / len(track)


class PhraseSvm:
    """Trained on (T, D) tracks and the label of each. The kernel is (1 + x.y / D)^2 of standardised pools."""

    def __init__(self, tracks: Sequence[np.ndarray], labels: Sequence[str], segments: int) -> None:
        if len(set(labels)) < 2:
            raise ChavfError("an SVM needs at least two classes to train on")
        pools = np.array([pool(track, segments) for track in tracks])
        spread, over_time = pools.std(axis=0), np.mean([track.std(axis=0) for track in tracks], axis=0)
        self.segments, self.dimension = segments, pools.shape[1]
        self._mean = pools.mean(axis=0)
        self._spread = np.where(spread > NOTHING * np.tile(over_time, segments), spread, np.inf)
        self._known = self._standard(pools)
        self._svc = SVC(C=COST, kernel="precomputed").fit(self._kernel(self._known), labels)

    def classify(self, track: np.ndarray) -> str:
        return str(self._svc.predict(self._kernel(self._standard(pool(track, self.segments)[None])))[0])

    def _standard(self, pools: np.ndarray) -> np.ndarray:
        return ((pools - self._mean) / self._spread).astype(np.float32)

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        return (1 + rows @ self._known.T / self.dimension) ** 2
