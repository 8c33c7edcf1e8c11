"""What the linear projections share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dsyrk
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from chavf_lib.reduction.supervised import Supervised

_CHUNK = 2048  # rows turned into floats at a time
_RIDGE = 1e-6  # of each column's variance; histogram bins sum to a constant, so their scatter is singular


class Projection(ClassNamePrefixFeaturesOutMixin, Supervised):
    """A linear map that never holds a floating-point copy of all its input.

    Attributes
    ----------
    mean_ : (columns,)
    projection_ : (columns, k)
    """

    mean_: np.ndarray
    projection_: np.ndarray

    def transform(self, X: ArrayLike) -> np.ndarray:
        features = self._data(X)
        projected = np.empty((len(features), self._n_features_out))
        for rows, centred in self._centred(features):
            projected[rows] = centred @ self.projection_
        return projected

    @property
    def _n_features_out(self) -> int:
        return self.projection_.shape[1]

    def _centred(self, features: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for first in range(0, len(features), _CHUNK):
            rows = slice(first, first + _CHUNK)
            yield rows, features[rows] - self.mean_

    def _covariance(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower triangle of the covariance, and which columns vary."""
        total = np.zeros((len(self.mean_), len(self.mean_)), order="F")
        for _, centred in self._centred(features):
            add_scatter(total, centred, 1 / len(features))
        return total, features.min(axis=0) < features.max(axis=0)


def add_scatter(lower: np.ndarray, rows: np.ndarray, weight: float) -> None:
    """Add `weight * rows.T @ rows` to a lower triangle in Fortran order, without a copy of it."""
    dsyrk(weight, rows.T, 1, lower, lower=True, overwrite_c=True)


def ridge(total: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """What the diagonal of a covariance needs to make it invertible."""
    return np.where(varies, _RIDGE * np.diag(total), 1)


def signs(directions: np.ndarray) -> np.ndarray:
    """For each column, the sign that makes its largest entry positive: an eigenvector's own is arbitrary."""
    return np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])
