"""Feature selection by mutual information (Sui et al. 3.3)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from chavf_lib.checks import one_of, whole_number
from chavf_lib.reduction.information import CRITERIA, MAX_BINS, bin_features, greedy_order, relevance
from chavf_lib.reduction.supervised import Supervised, Table


class MutualInfoSelector(Supervised):
    """Keep the `k` columns that a greedy search over mutual information picks first.

    Parameters
    ----------
    criterion : what is taken from a column's relevance I(x; C), given the columns l chosen before
        "mmi": nothing (Eq. 2).
        "mrmr": the mean of I(x; l) (Eq. 4).
        "cmi": the largest I(x; l | C) (Eq. 6, as printed).
        "cmim": the largest I(x; l) - I(x; l | C), which is the criterion that Eq. 6 cites.
        "cmim-capped": that or 0, whichever is more, as in the R package praznik.
    k : how many columns to keep; all of them if there are fewer
    bins : equal-width bins over each column's training range, at most 256

    Attributes
    ----------
    order_ : (k,) column indices, the first chosen first; any prefix is the selection of that size
    relevance_ : (columns,) I(x; C) in bits

    Examples
    --------
    >>> X = [[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]
    >>> MutualInfoSelector(k=1).fit(X, ["a", "a", "b", "b"]).order_.tolist()
    [1]
    """

    def __init__(self, criterion: str = "mrmr", k: int = 310, bins: int = 100) -> None:
        self.criterion = criterion
        self.k = k
        self.bins = bins

    def fit(self, X: Table, y: ArrayLike) -> Self:
        one_of("criterion", self.criterion, CRITERIA)
        k, bins = whole_number("k", self.k), whole_number("bins", self.bins, 2, MAX_BINS)
        data = bin_features(*self._training_data(X, y), bins)
        self.relevance_ = relevance(data)
        self.order_ = greedy_order(data, self.criterion, min(k, len(data.codes)))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        return self._data(X).take(self.order_, axis=1)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)[self.order_]
