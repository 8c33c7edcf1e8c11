"""Principal components, scaled so that branches of any size and unit count alike once joined."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from chavf_lib.checks import whole_number
from chavf_lib.reduction.moments import moments
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.step import Table


class ScaledPCA(Projection):
    """Project onto the principal components, in units that give the input a total variance of 1.

    The recipe `plus` uses it so that its branches count alike once they are joined (lesson 11).

    Parameters
    ----------
    k : int
        The most components to keep. There are no more than the input has columns.

    Attributes
    ----------
    mean_ : ndarray, shape (columns,)
    projection_ : ndarray, shape (columns, k)
        The component of most variance comes first.

    Examples
    --------
    >>> ScaledPCA(k=1).fit_transform([[0, 7], [10, 7]]).round(3).tolist()
    [[-1.0], [1.0]]
    """

    def __init__(self, k: int = 250) -> None:
        self.k = k

    def fit(self, X: Table, y: ArrayLike | None = None) -> Self:
        """Find the components of (frames, columns) features. Labels `y` affect only the rounding."""
        k = whole_number("k", self.k)
        self.mean_, _, covariance, _ = moments(*self._grouped_rows(X, y))
        size, total = len(covariance), np.trace(covariance) or 1.0
        axes = eigh((covariance / total).astype(np.float32), subset_by_index=(max(size - k, 0), size - 1))[1]
        self.projection_ = np.ascontiguousarray((axes * signs(axes))[:, ::-1] / np.float32(np.sqrt(total)))
        return self
