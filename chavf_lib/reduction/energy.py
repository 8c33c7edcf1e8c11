"""Feature selection by energy, as in image compression (Ahmad et al. 4)."""

from collections.abc import Callable, Iterator
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.step import Step, Table

_CHUNK = 32  # rows transformed at a time


class EnergySelector(Step):
    """Keep the columns with the highest mean square over the training frames (Ahmad et al. 4, lesson 10).

    Parameters
    ----------
    k : int
        The most columns to keep.
    basis : callable, optional
        A transform of (T, H, W) frames, such as `dct_2d`. Each row is then a flattened square image, and
        the columns are chosen from its transform, which is computed a few rows at a time to save memory.

    Attributes
    ----------
    order_ : ndarray, shape (k,)
        The indices of the columns, the highest energy first.

    Examples
    --------
    >>> EnergySelector(k=2).fit([[1, 5, 0], [-1, 5, 2]]).order_.tolist()
    [1, 2]
    """

    def __init__(self, k: int = 100, basis: Callable[[np.ndarray], np.ndarray] | None = None) -> None:
        self.k = k
        self.basis = basis

    def fit(self, X: Table, y: ArrayLike | None = None) -> Self:
        """Rank the columns of (frames, columns) features. `y` is there for scikit-learn's pipelines."""
        k, table = whole_number("k", self.k), self._training_rows(X)
        if not (self.basis is None or callable(self.basis)):
            raise ChavfError(f"basis must be a function such as dct_2d, or None, not {self.basis!r}")
        chunks = (rows for block in table for rows in self._coefficients(block))
        energy = np.asarray(sum(np.einsum("ij,ij->j", rows, rows, dtype=float) for rows in chunks))
        self.order_ = np.argsort(-energy, kind="stable")[:k]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the chosen (frames, k) columns of (frames, columns) features, or of their transform."""
        return np.concatenate([rows.take(self.order_, axis=1) for rows in self._coefficients(self._data(X))])

    @property
    def _n_features_out(self) -> int:
        return len(self.order_)

    def _coefficients(self, features: np.ndarray) -> Iterator[np.ndarray]:
        side = isqrt(features.shape[1])
        if self.basis and side * side != features.shape[1]:
            raise ChavfError(f"a basis needs square images, and {features.shape[1]} columns are not one")
        for rows in np.split(features, range(_CHUNK, len(features), _CHUNK)):
            yield self.basis(rows.reshape(-1, side, side)).reshape(rows.shape) if self.basis else rows
