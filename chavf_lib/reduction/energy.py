"""Keeping the coefficients that image compression would keep (Ahmad et al. 4)."""

from collections.abc import Callable, Iterator
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.supervised import Supervised, Table

_CHUNK = 32  # rows transformed at a time


class EnergySelector(Supervised):
    """Keep the `k` columns with the highest mean square over the training rows. The labels are not used.

    With a `basis`, such as `dct_2d`, each row is a square image and the columns are those of its transform.
    That is worked out a few rows at a time, so that thousands of coefficients a frame need not be held.

    Attributes
    ----------
    order_ : (k,) column indices, the highest energy first

    Examples
    --------
    >>> EnergySelector(k=2).fit([[1, 5, 0], [-1, 5, 2]], [0, 1]).order_.tolist()
    [1, 2]
    """

    def __init__(self, k: int = 100, basis: Callable[[np.ndarray], np.ndarray] | None = None) -> None:
        self.k = k
        self.basis = basis

    def fit(self, X: Table, y: ArrayLike) -> Self:
        k, (table, _) = whole_number("k", self.k), self._training_data(X, y)
        chunks = (rows for block in table for rows in self._coefficients(block))
        energy = np.asarray(sum(np.einsum("ij,ij->j", rows, rows, dtype=float) for rows in chunks))
        self.order_ = np.argsort(-energy, kind="stable")[:k]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        return np.concatenate([rows.take(self.order_, axis=1) for rows in self._coefficients(self._data(X))])

    def _coefficients(self, features: np.ndarray) -> Iterator[np.ndarray]:
        side = isqrt(features.shape[1])
        if self.basis and side * side != features.shape[1]:
            raise ChavfError(f"a basis needs square images, and {features.shape[1]} columns are not one")
        for rows in np.split(features, range(_CHUNK, len(features), _CHUNK)):
            yield self.basis(rows.reshape(-1, side, side)).reshape(rows.shape) if self.basis else rows
