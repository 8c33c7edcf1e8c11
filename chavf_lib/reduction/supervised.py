"""What the selectors and projections share as scikit-learn estimators."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_TYPES = (np.float64, np.float32, np.uint8, np.uint16)  # left as they are: LBP counts stay small


class Supervised(TransformerMixin, BaseEstimator):
    """A transformer that is fitted on class labels."""

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        features, labels = validate_data(self, X, y, dtype=_TYPES, order="C", ensure_min_samples=2)
        check_classification_targets(labels)
        return features, labels

    def _data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=_TYPES, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
