"""Sui et al.'s recogniser of phrases: a degree-2 SVM on pooled features (4.3, lesson 08)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from chavf_lib.recognition.pooling import Pooling, pool
from chavf_lib.recognition.recogniser import Task, Words


@dataclass
class Svm(Pooling):
    """Recognise phrases with an SVM whose kernel is (1 + x.y / D)^2 of pooled, standardised features.

    It keeps its support vectors as plain arrays, so that a model file can hold it.

    Parameters
    ----------
    segments : int
        The number of equal stretches of time that are averaged apart. The paper uses one.
    cost : float
        libsvm's C. The paper gives none; with more features than utterances it hardly matters.

    Attributes
    ----------
    vectors_, counts_ : arrays
        The support vectors, class by class, and how many each class has.
    duals_, intercepts_ : arrays
        Of each pair of classes, as libsvm lays them out.

    Examples
    --------
    >>> rising = np.arange(6.0)[:, None]
    >>> Svm(segments=2).fit([rising, -rising], ["up", "down"]).recognise(rising + 1)
    ('up',)
    """

    segments: int = 1
    cost: float = 10.0

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task | None = None) -> Self:
        from sklearn.svm import SVC  # which is slow to import, and not needed to transcribe

        pools = self._fit_pools(tracks, texts)
        svc = SVC(C=self.cost, kernel="precomputed").fit(self._kernel(pools, pools), texts)
        self.classes_, self.vectors_, self.counts_ = (
            svc.classes_.tolist(),
            pools[svc.support_],
            svc.n_support_,
        )
        sign = -1 if len(self.classes_) == 2 else 1  # scikit-learn negates libsvm's answer for two classes
        self.duals_, self.intercepts_ = sign * svc.dual_coef_, sign * svc.intercept_
        return self

    def recognise(self, track: np.ndarray) -> Words:
        """Let each pair of classes vote for one of the two."""
        kernel = self._kernel(self._standardise(pool(track, self.segments)[None]), self.vectors_)
        sums = np.add.reduceat(self.duals_ * kernel, np.cumsum(self.counts_) - self.counts_, axis=1)
        first, second = np.triu_indices(len(self.classes_), 1)
        winners = np.where(
            sums[second - 1, first] + sums[first, second] + self.intercepts_ > 0, first, second
        )
        return (self.classes_[np.bincount(winners).argmax()],)

    def _kernel(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (1 + rows @ columns.T / self.dimension_) ** 2
