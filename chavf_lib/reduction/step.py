"""The base class that makes the selectors and projections scikit-learn transformers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from chavf_lib.errors import ChavfError
from chavf_lib.reduction.rows import Rows

Table = ArrayLike | Rows

_TYPES = (np.float64, np.float32, np.uint8, np.uint16)  # These are not converted, so LBP counts stay small.


class Step(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer that is fitted on (frames, columns) features, given as an array or as `Rows`."""

    _supervised = False  # whether `fit` needs the class of each frame

    def _training_rows(self, X: Table) -> Rows:
        """Check the training features. `Rows` are checked block by block, as they are read."""
        if isinstance(X, Rows):
            return X.through(lambda block: validate_data(self, block, dtype=_TYPES, order="C"))
        return Rows.of(validate_data(self, X, dtype=_TYPES, order="C", ensure_min_samples=2))

    def _training_data(self, X: Table, y: ArrayLike | None) -> tuple[Rows, np.ndarray]:
        """Check the training features and their labels, and number the classes from 0."""
        rows = self._training_rows(X)
        if y is None:
            raise ChavfError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind not in "iu":  # Of numbered states, few frames each would bring a false warning.
            check_classification_targets(labels)

        def counted() -> Iterator[np.ndarray]:  # The kernels index the labels by row, and check no index.
            count = 0
            for block in rows:
                if (count := count + len(block)) <= len(labels):
                    yield block
            if count != len(labels):
                raise ChavfError(f"there must be one label for each row, not {len(labels)} for {count} rows")

        return Rows(counted, rows.origin), np.unique(labels, return_inverse=True)[1]

    def _data(self, X: Any) -> np.ndarray:
        """Check that the step is fitted, and that these features have the columns it was fitted on."""
        plain = type(X) is np.ndarray and X.dtype in _TYPES and not hasattr(self, "feature_names_in_")
        # On one short clip, scikit-learn's own checks would take longer than the projection.
        if plain and X.size and X.shape[1:] == (getattr(self, "n_features_in_", 0),) and np.isfinite(X).all():
            return X
        check_is_fitted(self)
        return validate_data(self, X, dtype=_TYPES, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self._supervised
        return tags
