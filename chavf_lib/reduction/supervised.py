"""What the selectors and projections share as scikit-learn estimators."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from chavf_lib.reduction.rows import Rows

Table = ArrayLike | Rows

_TYPES = (np.float64, np.float32, np.uint8, np.uint16)  # left as they are: LBP counts stay small


class Supervised(TransformerMixin, BaseEstimator):
    """A transformer that is fitted on class labels."""

    def _training_data(self, X: Table, y: ArrayLike) -> tuple[Rows, np.ndarray]:
        """The checked rows, and their classes numbered from 0."""
        if isinstance(X, Rows):
            rows = X.through(lambda block: validate_data(self, block, dtype=_TYPES, order="C"))
        else:
            table, y = validate_data(self, X, y, dtype=_TYPES, order="C", ensure_min_samples=2)
            rows = Rows.of(table)
        check_classification_targets(y)
        return rows, np.unique(y, return_inverse=True)[1]

    def _data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=_TYPES, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
