"""Classifying whole utterances: pooling over time, and a degree-2 SVM (Sui et al. 4.3)."""

from collections.abc import Mapping, Sequence
from typing import Self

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
    """Trained on (T, D) tracks and the label of each. The kernel is (1 + x.y / D)^2 of standardised pools.

    Attributes
    ----------
    mean, spread : (dimension,) which standardise a pool
    vectors, counts : the support vectors, class by class, and how many each class has
    duals, intercepts : of each pair of classes, as libsvm lays them out
    """

    ARRAYS = ("mean", "spread", "vectors", "counts", "duals", "intercepts")

    def __init__(self, tracks: Sequence[np.ndarray], labels: Sequence[str], segments: int) -> None:
        if len(set(labels)) < 2:
            raise ChavfError("an SVM needs at least two classes to train on")
        pools = np.array([pool(track, segments) for track in tracks])
        spread, over_time = pools.std(axis=0), np.mean([track.std(axis=0) for track in tracks], axis=0)
        self.segments, self.mean = segments, pools.mean(axis=0)
        self.spread = np.where(spread > NOTHING * np.tile(over_time, segments), spread, np.inf)
        known = self._standard(pools)
        svc = SVC(C=COST, kernel="precomputed").fit(self._kernel(known, known), labels)
        self.classes, self.vectors, self.counts = svc.classes_.tolist(), known[svc.support_], svc.n_support_
        sign = -1 if len(self.classes) == 2 else 1  # scikit-learn turns libsvm's answer round for two classes
        self.duals, self.intercepts = sign * svc.dual_coef_, sign * svc.intercept_

    @classmethod
    def restored(cls, segments: int, classes: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Self:
        """An SVM that was trained earlier, from its `ARRAYS`."""
        svm = cls.__new__(cls)
        vars(svm).update(arrays, segments=segments, classes=list(classes))
        svm.classify(np.zeros((1, svm.dimension // segments)))  # which fails if the arrays do not fit
        return svm

    @property
    def dimension(self) -> int:
        return len(self.mean)

    def classify(self, track: np.ndarray) -> str:
        """Each pair of classes votes for one of the two."""
        kernel = self._kernel(self._standard(pool(track, self.segments)[None]), self.vectors)
        sums = np.add.reduceat(self.duals * kernel, np.cumsum(self.counts) - self.counts, axis=1)
        first, second = np.triu_indices(len(self.classes), 1)
        winners = np.where(sums[second - 1, first] + sums[first, second] + self.intercepts > 0, first, second)
        return self.classes[np.bincount(winners).argmax()]

    def _standard(self, pools: np.ndarray) -> np.ndarray:
        return ((pools - self.mean) / self.spread).astype(np.float32)

    def _kernel(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (1 + rows @ columns.T / self.dimension) ** 2
