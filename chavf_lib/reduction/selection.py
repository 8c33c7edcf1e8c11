"""Feature selection by mutual information (Sui et al. 3.3)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from chavf_lib.checks import one_of, whole_number
from chavf_lib.reduction.information import CRITERIA, MAX_BINS, bin_features, class_information, greedy_order
from chavf_lib.reduction.step import Step, Table


class MutualInfoSelector(Step):
    """Keep the columns that a greedy search over mutual information picks first.

    The relevance of a column x is I(x; C), its mutual information with the class (Sui et al. Eq. 3,
    lesson 04). Each turn picks the column whose relevance less a penalty is highest (lesson 06).

    Parameters
    ----------
    criterion : {"mmi", "mrmr", "cmi", "cmim", "cmim-capped"}
        The penalty, over the columns l that were picked before:

        - "mmi": none (Eq. 2).
        - "mrmr": the mean of I(x; l) (Eq. 4).
        - "cmi": the largest I(x; l | C) (Eq. 6, as printed).
        - "cmim": the largest I(x; l) - I(x; l | C), which is the criterion that Eq. 6 cites.
        - "cmim-capped": that or 0, whichever is more, as in the R package praznik.
    k : int
        The most columns to keep.
    bins : int
        The number of equal-width bins over each column's training range, from 2 to 256.

    Attributes
    ----------
    order_ : ndarray, shape (k,)
        The indices of the columns in the order picked. Its first n are the selection of size n.
    relevance_ : ndarray, shape (columns,)
        I(x; C) in bits.

    Examples
    --------
    >>> X = [[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]
    >>> MutualInfoSelector(k=1).fit(X, ["a", "a", "b", "b"]).order_.tolist()
    [1]
    """

    _supervised = True

    def __init__(self, criterion: str = "mrmr", k: int = 310, bins: int = 100) -> None:
        self.criterion = criterion
        self.k = k
        self.bins = bins

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Pick the columns from (frames, columns) features and the class of each frame."""
        one_of("criterion", self.criterion, CRITERIA)
        k, bins = whole_number("k", self.k), whole_number("bins", self.bins, 2, MAX_BINS)
        data = bin_features(*self._training_data(X, y), bins)
        self.relevance_ = class_information(data)
        self.order_ = greedy_order(data, self.relevance_, self.criterion, min(k, len(data.codes)))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the picked (frames, k) columns of (frames, columns) features."""
        return self._data(X).take(self.order_, axis=1)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the picked columns."""
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)[self.order_]
