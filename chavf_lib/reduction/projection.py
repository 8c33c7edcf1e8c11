"""What the linear projections share."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from chavf_lib.reduction.rows import Rows
from chavf_lib.reduction.supervised import Supervised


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
        real = np.result_type(features, np.float32)
        mean, projection = self.mean_.astype(real), self.projection_.astype(real, copy=False)
        return Rows.of(features).through(lambda block: (block - mean) @ projection).whole()

    @property
    def _n_features_out(self) -> int:
        return self.projection_.shape[1]


def signs(directions: np.ndarray) -> np.ndarray:
    """For each column, the sign that makes its largest entry positive: an eigenvector's own is arbitrary."""
    return np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])
