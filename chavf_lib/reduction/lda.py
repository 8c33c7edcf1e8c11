"""Linear discriminant analysis (Sui et al. 3.3; Ahmad et al. Eq. 1), and its "direct" variant."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular, svd
from scipy.linalg.lapack import dpotrf

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.moments import moments, moments_by_precision, subtract_scatter
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.rows import Rows
from chavf_lib.reduction.step import Table

_ROUNDING_MARGIN = 1e4  # The variance that each column adds must be this many times its rounding error.


class LDA(Projection):
    """Project onto the directions that best separate the classes, with unit variance within a class.

    This is the linear discriminant analysis of Sui et al. 3.3 and Ahmad et al. Eq. 1 (lesson 06).
    No column is scaled first, so an orthonormal transform of the input changes nothing.

    Parameters
    ----------
    k : int
        The most directions to keep. There are fewer than the classes, and no more than the columns.
    shrinkage : float
        The share, from 0 to 1, of the scatter within classes to replace by a multiple of the identity.

    Attributes
    ----------
    mean_ : ndarray, shape (columns,)
    projection_ : ndarray, shape (columns, k)
        The best direction comes first.

    Examples
    --------
    >>> X = [[0, 0], [0.1, 9], [1, 9], [1.1, 0]]
    >>> LDA(k=5).fit_transform(X, [0, 0, 1, 1]).round().ravel().tolist()
    [-11.0, -9.0, 9.0, 11.0]
    """

    _supervised = True

    def __init__(self, k: int = 20, shrinkage: float = 0.0) -> None:
        self.k = k
        self.shrinkage = shrinkage

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Find the directions from (frames, columns) features and the class of each frame."""
        for found in moments_by_precision(*self._checked(X, y)):
            scatter, between, varies, ridge = found.covariance, found.between, found.varies, found.ridge
            subtract_scatter(scatter, between)  # which leaves the scatter within classes
            level = np.trace(scatter) / len(scatter)
            scatter *= 1 - self.shrinkage
            scatter[np.diag_indices_from(scatter)] += ridge + self.shrinkage * level
            root, failed = dpotrf(scatter, lower=True, overwrite_a=True)
            if not failed and (root.diagonal() ** 2 > _ROUNDING_MARGIN * found.rounding).all():
                break
        else:
            raise ChavfError("LDA cannot invert the scatter of these features: scale them nearer to 1")
        # The class means span few directions, so this is far quicker than a generalised eigenproblem.
        axes = svd(solve_triangular(root, between.T, lower=True), full_matrices=False)[0]
        directions = solve_triangular(root, axes[:, : min(self.k, len(between) - 1)], trans="T", lower=True)
        self.mean_, self.projection_ = found.mean, directions * signs(directions) * varies[:, None]
        return self

    def _checked(self, X: Table, y: ArrayLike) -> tuple[Rows, np.ndarray]:
        """Check the settings and the training data, and return the rows with their classes."""
        whole_number("k", self.k)
        if not (isinstance(self.shrinkage, Real) and 0 <= float(self.shrinkage) <= 1):
            raise ChavfError(f"shrinkage must be a number from 0 to 1, not {self.shrinkage!r}")
        rows, classes = self._training_data(X, y)
        if not classes.any():
            raise ChavfError("LDA needs at least two classes")
        return rows, classes


class DirectLDA(LDA):
    """Drop every direction in which the class means agree, and then do `LDA`.

    This is Yu and Yang's direct LDA, a row of Sui et al. Table 5 (lesson 06). It never forms the
    covariance of all the columns, so it is quick on thousands of them.

    Parameters
    ----------
    k, shrinkage
        As for `LDA`.

    Examples
    --------
    >>> DirectLDA(k=1).fit_transform([[0, 0], [1, 9], [4, 9], [5, 0]], [0, 0, 1, 1]).round().ravel().tolist()
    [-5.0, -3.0, 3.0, 5.0]
    """

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Find the directions from (frames, columns) features and the class of each frame."""
        rows, classes = self._checked(X, y)
        self.mean_, between, _, _ = moments(rows, classes, np.float64, covariance=False)
        _, singular_values, axes = np.linalg.svd(between, full_matrices=False)
        span = axes[singular_values >= 1e-8 * singular_values[0]].T
        within_span = rows.through(lambda block: (block - self.mean_) @ span)
        directions = span @ LDA(self.k, self.shrinkage).fit(within_span, classes).projection_
        self.projection_ = directions * signs(directions)
        return self
