"""Principal components, scaled so that branches of any size and unit count alike once joined."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from chavf_lib.checks import whole_number
from chavf_lib.reduction.moments import moments
from chavf_lib.reduction.projection import Projection, signs
from chavf_lib.reduction.supervised import Table


class ScaledPCA(Projection):
    """Keep the `k` directions of most variance, in units that give all the input a total variance of 1.

    The labels are not used.

    Examples
    --------
    >>> ScaledPCA(k=1).fit_transform([[0, 7], [10, 7]], [0, 1]).round(3).tolist()
    [[-1.0], [1.0]]
    """

    def __init__(self, k: int = 250) -> None:
        self.k = k

    def fit(self, X: Table, y: ArrayLike) -> Self:
        k = whole_number("k", self.k)
        self.mean_, _, covariance, _ = moments(*self._training_data(X, y))
        size, total = len(covariance), np.trace(covariance) or 1.0
        axes = eigh((covariance / total).astype(np.float32), subset_by_index=(max(size - k, 0), size - 1))[1]
        self.projection_ = np.ascontiguousarray((axes * signs(axes))[:, ::-1] / np.float32(np.sqrt(total)))
        return self
