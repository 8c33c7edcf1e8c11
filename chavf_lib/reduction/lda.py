"""Linear discriminant analysis (Sui et al. 3.3; Ahmad et al. Eq. 1), and its "direct" variant."""

from typing import Self

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular, svd

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.reduction.projection import Projection, add_scatter, ridge, signs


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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        k = whole_number("k", self.k)
        if not 0 <= self.shrinkage <= 1:
            raise ChavfError(f"shrinkage must lie from 0 to 1, not {self.shrinkage!r}")
        features, labels = self._training_data(X, y)
        spread = self._class_spread(features, labels)
        scatter, varies = self._covariance(features)
        least = ridge(scatter, varies)
        add_scatter(scatter, spread, -1)  # which leaves the scatter within classes
        level = np.trace(scatter) / len(scatter)
        scatter *= 1 - self.shrinkage
        scatter[np.diag_indices_from(scatter)] += least + self.shrinkage * level
        # The class means span few directions, so this is far quicker than a generalised eigenproblem.
        root = cholesky(scatter, lower=True, overwrite_a=True)
        axes = svd(solve_triangular(root, spread.T, lower=True), full_matrices=False)[0]
        directions = solve_triangular(root, axes[:, : min(k, len(spread) - 1)], trans="T", lower=True)
        self.projection_ = directions * signs(directions) * varies[:, None]
        return self

    def _class_spread(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Set `mean_`, and return the (classes, columns) root of the covariance between classes."""
        _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise ChavfError("LDA needs at least two classes")
        self.mean_ = features.mean(axis=0, dtype=float)
        members = scipy.sparse.csc_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
        sums = sum(members[:, rows] @ centred for rows, centred in self._centred(features))
        return sums / np.sqrt(sizes * len(classes))[:, None]


class DirectLDA(LDA):
    """Yu and Yang's direct LDA: first drop every direction in which the class means agree, then do LDA.

    It never forms the covariance of all the columns, so it is quick on thousands of them.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = self._training_data(X, y)
        _, strengths, axes = np.linalg.svd(self._class_spread(features, labels), full_matrices=False)
        span = axes[strengths >= 1e-8 * strengths[0]].T
        within_span = np.concatenate([centred @ span for _, centred in self._centred(features)])
        directions = span @ LDA(self.k, self.shrinkage).fit(within_span, labels).projection_
        self.projection_ = directions * signs(directions)
        return self
