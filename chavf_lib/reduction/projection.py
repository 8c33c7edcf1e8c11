"""The base class of the linear projections."""

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.reduction.rows import Rows
from chavf_lib.reduction.step import Step, Table


class Projection(Step):
    """A step that subtracts `mean_`, of shape (columns,), and multiplies by `projection_`, (columns, k)."""

    mean_: np.ndarray
    projection_: np.ndarray

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Project (frames, columns) features to (frames, k), converting one block at a time to floats."""
        features = self._data(X)
        real = np.result_type(features, np.float32)
        mean, projection = self.mean_.astype(real), self.projection_.astype(real, copy=False)
        return Rows.of(features).through(lambda block: (block - mean) @ projection).whole()

    def _grouped_rows(self, X: Table, y: ArrayLike | None) -> tuple[Rows, np.ndarray | None]:
        """Check the training data of an unsupervised projection, and return the groups to sum its rows in.

        Class labels serve as the groups. That affects only the rounding of the sums. Any other `y`, such as
        the target of a regression later in a pipeline, gives no groups.
        """
        if y is not None and (labels := np.asarray(y)).ndim == 1 and labels.dtype.kind in "biuU":
            return self._training_data(X, labels)
        return self._training_rows(X), None

    @property
    def _n_features_out(self) -> int:
        return self.projection_.shape[1]


def signs(directions: np.ndarray) -> np.ndarray:
    """Return the sign that makes each column's largest entry positive. An eigenvector's own is arbitrary."""
    return np.sign(directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])])
