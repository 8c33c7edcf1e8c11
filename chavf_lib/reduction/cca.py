"""Canonical correlation analysis of two views (Sui et al. 4.2)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag, cholesky, solve_triangular, svd

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.moments import quick_then_careful
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.supervised import Table


class CCA(Projection):
    """Project each of two views onto the `k` directions in which they correlate most, and join the results.

    The views are the columns before and after `split`, which counts from the end if it is negative. By
    default they are the two halves, which in a recipe are gray and depth. The labels are not used.

    Attributes
    ----------
    correlations_ : (k,) between each direction of one view and its partner in the other

    Examples
    --------
    >>> X = np.random.default_rng(0).random((50, 6))
    >>> CCA(k=2).fit_transform(X, np.arange(50) % 2).shape
    (50, 4)
    """

    def __init__(self, k: int = 20, split: int | None = None) -> None:
        self.k = k
        self.split = split

    def fit(self, X: Table, y: ArrayLike) -> Self:
        found = next(m for m in quick_then_careful(*self._training_data(X, y)) if not m.rounding.any())
        self.mean_, total, varies, size = found.mean, found.covariance, found.varies, len(found.mean)
        split = size // 2 if self.split is None else whole_number("split", self.split, 1 - size, size - 1)
        if not split:
            raise ChavfError(f"CCA needs two views, and cannot split {size} feature(s) at 0")
        a, b = slice(split), slice(split, None)
        total[np.diag_indices(size)] += found.ridge
        roots = cholesky(total[a, a], lower=True), cholesky(total[b, b], lower=True)
        cross = solve_triangular(roots[0], solve_triangular(roots[1], total[b, a], lower=True).T, lower=True)
        left, correlations, right = svd(cross, full_matrices=False)
        k = whole_number("k", self.k)
        first, second = (
            solve_triangular(root.T, axes[:, :k]) for root, axes in zip(roots, (left, right.T), strict=True)
        )
        self.projection_ = block_diag(first * signs(first), second * signs(first)) * varies[:, None]
        self.correlations_ = correlations[:k]
        return self
