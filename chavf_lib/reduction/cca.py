"""Canonical correlation analysis of two views (Sui et al. 4.2)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag, cholesky, solve_triangular, svd

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.moments import moments_by_precision
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.step import Table


class CCA(Projection):
    """Project two views onto the directions in which they correlate most, and join the results.

    This is the canonical correlation analysis of Sui et al. 4.2 (lesson 06). It gives 2 k columns.

    Parameters
    ----------
    k : int
        The most directions to keep in each view. There are no more than the narrower view has columns.
    split : int, optional
        The first column of the second view, counted from the end if negative. By default the views are
        the two halves of the columns, which in a recipe are gray and depth.

    Attributes
    ----------
    mean_ : ndarray, shape (columns,)
    projection_ : ndarray, shape (columns, 2 k)
    correlations_ : ndarray, shape (k,)
        The correlation between each direction of one view and its partner in the other.

    Examples
    --------
    >>> CCA(k=2).fit_transform(np.random.default_rng(0).random((50, 6))).shape
    (50, 4)
    """

    def __init__(self, k: int = 20, split: int | None = None) -> None:
        self.k = k
        self.split = split

    def fit(self, X: Table, y: ArrayLike | None = None) -> Self:
        """Find the directions from (frames, columns) features. Labels `y` affect only the rounding."""
        k = whole_number("k", self.k)
        found = next(m for m in moments_by_precision(*self._grouped_rows(X, y)) if not m.rounding.any())
        self.mean_, total, varies, size = found.mean, found.covariance, found.varies, len(found.mean)
        split = size // 2 if self.split is None else whole_number("split", self.split, 1 - size, size - 1)
        if not split:
            raise ChavfError(f"CCA needs two views, and cannot split {size} feature(s) at 0")
        a, b = slice(split), slice(split, None)
        total[np.diag_indices(size)] += found.ridge
        roots = cholesky(total[a, a], lower=True), cholesky(total[b, b], lower=True)
        cross = solve_triangular(roots[0], solve_triangular(roots[1], total[b, a], lower=True).T, lower=True)
        left, correlations, right = svd(cross, full_matrices=False)
        first, second = (
            solve_triangular(root.T, axes[:, :k]) for root, axes in zip(roots, (left, right.T), strict=True)
        )
        self.projection_ = block_diag(first * signs(first), second * signs(first)) * varies[:, None]
        self.correlations_ = correlations[:k]
        return self
