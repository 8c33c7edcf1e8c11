"""Linear discriminant analysis (Sui et al. 3.3; Ahmad et al. Eq. 1), and its "direct" variant."""

from typing import Self

import numpy as np
import scipy.linalg
import scipy.sparse
from numpy.typing import ArrayLike

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.projection import Projection, signs


class LDA(Projection):
    """Project onto the `k` directions that best separate the classes, with unit variance within a class.

    `k` is capped at the number of columns, and at one less than the number of classes. The best direction
    comes first.

    Examples
    --------
    >>> X = [[0, 0], [0.1, 9], [1, 9], [1.1, 0]]
    >>> LDA(k=5).fit_transform(X, [0, 0, 1, 1]).round().ravel().tolist()
    [-11.0, -9.0, 9.0, 11.0]
    """

    def __init__(self, k: int = 20) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        k = whole_number("k", self.k)
        features, labels = self._training_data(X, y)
        spread = self._class_spread(features, labels)
        total, varies = self._covariance(features)
        between, size = spread.T @ spread, len(total)
        k = min(k, size, len(spread) - 1)
        best = (size - k, size - 1)
        directions = scipy.linalg.eigh(between, total - between, subset_by_index=best)[1][:, ::-1]
        self.projection_ = directions * signs(directions) * varies[:, None]
        return self

    def _class_spread(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Set `mean_`, and return the (classes, columns) root of the covariance between classes."""
        _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise ChavfError("LDA needs at least two classes")
        self.mean_ = features.mean(axis=0, dtype=float)
        members = scipy.sparse.csc_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
        sums = sum(members[:, rows] @ centred for rows, centred in self._centred(features))
        return sums / np.sqrt(sizes * len(classes))[:, None]


class DirectLDA(LDA):
    """Yu and Yang's direct LDA: first drop every direction in which the class means agree, then do LDA.

    It never forms the covariance of all the columns, so it is quick on thousands of them.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = self._training_data(X, y)
        _, strengths, axes = np.linalg.svd(self._class_spread(features, labels), full_matrices=False)
        span = axes[strengths >= 1e-8 * strengths[0]].T
        within_span = np.concatenate([centred @ span for _, centred in self._centred(features)])
        directions = span @ LDA(self.k).fit(within_span, labels).projection_
        self.projection_ = directions * signs(directions)
        return self
