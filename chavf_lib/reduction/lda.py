"""Linear discriminant analysis (Sui et al. 3.3; Ahmad et al. Eq. 1)."""

from typing import Self

import numpy as np
import scipy.linalg
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.supervised import Supervised

_CHUNK = 2048  # rows turned into floats at a time
_RIDGE = 1e-6  # of each column's variance; histogram bins sum to a constant, so their scatter is singular


class LDA(ClassNamePrefixFeaturesOutMixin, Supervised):
    """Project onto the `k` directions that best separate the classes, with unit variance within a class.

    `k` is capped at the number of columns, and at one less than the number of classes. Unlike
    scikit-learn's estimator, this one never holds a floating-point copy of all its input.

    Attributes
    ----------
    mean_ : (columns,)
    projection_ : (columns, k), the best direction first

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
        _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise ChavfError("LDA needs at least two classes")
        self.mean_ = features.mean(axis=0, dtype=float)
        total, between = _scatters(features, self.mean_, classes, sizes)

        varies = features.min(axis=0) < features.max(axis=0)
        within = total - between + np.diag(np.where(varies, _RIDGE * np.diag(total), 1))
        size = len(total)
        k = min(k, size, len(sizes) - 1)
        directions = scipy.linalg.eigh(between, within, subset_by_index=(size - k, size - 1))[1][:, ::-1]
        directions *= np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(k)])
        self.projection_ = directions * varies[:, None]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        features = self._data(X)
        projected = np.empty((len(features), self._n_features_out))
        for first in range(0, len(features), _CHUNK):
            rows = slice(first, first + _CHUNK)
            projected[rows] = (features[rows] - self.mean_) @ self.projection_
        return projected

    @property
    def _n_features_out(self) -> int:
        return self.projection_.shape[1]


def _scatters(
    features: np.ndarray, mean: np.ndarray, classes: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of all the rows, and that of their class means."""
    total, sums = np.zeros((len(mean), len(mean))), np.zeros((len(sizes), len(mean)))
    members = scipy.sparse.csc_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
    for first in range(0, len(features), _CHUNK):
        rows = slice(first, first + _CHUNK)
        centred = features[rows] - mean
        total += centred.T @ centred
        sums += members[:, rows] @ centred
    return total / len(classes), (sums.T / sizes) @ sums / len(classes)
