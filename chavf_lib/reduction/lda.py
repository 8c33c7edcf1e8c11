"""Linear discriminant analysis (Sui et al. 3.3; Ahmad et al. Eq. 1), and its "direct" variant."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular, svd
from scipy.linalg.lapack import dpotrf

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.moments import moments, quick_then_careful, take_scatter
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.rows import Rows
from chavf_lib.reduction.supervised import Table

_CLEAR = 1e4  # times its rounding error, by which the variance that a column adds must stand out


class LDA(Projection):
    """Project onto the `k` directions that best separate the classes, with unit variance within a class.

    `k` is capped at the number of columns, and at one less than the number of classes. The best direction
    comes first. `shrinkage` moves that share of the scatter within classes toward a multiple of the identity.
    No column is scaled first, so an orthonormal transform of the input changes nothing.

    Examples
    --------
    >>> X = [[0, 0], [0.1, 9], [1, 9], [1.1, 0]]
    >>> LDA(k=5).fit_transform(X, [0, 0, 1, 1]).round().ravel().tolist()
    [-11.0, -9.0, 9.0, 11.0]
    """

    def __init__(self, k: int = 20, shrinkage: float = 0.0) -> None:
        self.k = k
        self.shrinkage = shrinkage

    def fit(self, X: Table, y: ArrayLike) -> Self:
        k = whole_number("k", self.k)
        if not 0 <= self.shrinkage <= 1:
            raise ChavfError(f"shrinkage must lie from 0 to 1, not {self.shrinkage!r}")
        for found in quick_then_careful(*self._classified(X, y)):
            scatter, spread, varies, ridge = found.covariance, found.spread, found.varies, found.ridge
            take_scatter(scatter, spread)  # which leaves the scatter within classes
            level = np.trace(scatter) / len(scatter)
            scatter *= 1 - self.shrinkage
            scatter[np.diag_indices_from(scatter)] += ridge + self.shrinkage * level
            root, failed = dpotrf(scatter, lower=True, overwrite_a=True)
            if not failed and (root.diagonal() ** 2 > _CLEAR * found.rounding).all():
                break
        else:
            raise ChavfError("LDA cannot invert the scatter of these features: scale them nearer to 1")
        # The class means span few directions, so this is far quicker than a generalised eigenproblem.
        axes = svd(solve_triangular(root, spread.T, lower=True), full_matrices=False)[0]
        directions = solve_triangular(root, axes[:, : min(k, len(spread) - 1)], trans="T", lower=True)
        self.mean_, self.projection_ = found.mean, directions * signs(directions) * varies[:, None]
        return self

    def _classified(self, X: Table, y: ArrayLike) -> tuple[Rows, np.ndarray]:
        rows, classes = self._training_data(X, y)
        if not classes.any():
            raise ChavfError("LDA needs at least two classes")
        return rows, classes


class DirectLDA(LDA):
    """Yu and Yang's direct LDA: first drop every direction in which the class means agree, then do LDA.

    It never forms the covariance of all the columns, so it is quick on thousands of them.
    """

    def fit(self, X: Table, y: ArrayLike) -> Self:
        rows, classes = self._classified(X, y)
        self.mean_, spread, _, _ = moments(rows, classes, np.float64, covariance=False)
        _, strengths, axes = np.linalg.svd(spread, full_matrices=False)
        span = axes[strengths >= 1e-8 * strengths[0]].T
        within_span = rows.through(lambda block: (block - self.mean_) @ span)
        directions = span @ LDA(self.k, self.shrinkage).fit(within_span, classes).projection_
        self.projection_ = directions * signs(directions)
        return self
