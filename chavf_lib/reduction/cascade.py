"""The cascade (Sui et al. Fig. 3): reduce each kind of feature apart, join them, and reduce again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from chavf_lib.reduction.rows import Rows

Steps = Sequence[BaseEstimator]
Fit = Callable[[BaseEstimator, Rows, np.ndarray], BaseEstimator]


def fit_copy(step: BaseEstimator, rows: Rows, labels: np.ndarray) -> BaseEstimator:
    """Only this package's own steps know how to read rows block by block."""
    own = type(step).__module__.startswith(f"{__package__}.")
    return clone(step).fit(rows if own else rows.whole(), labels)


@dataclass(frozen=True)
class Cascade:
    """Transformers for each branch, then for the joined branches.

    It takes one array for each branch, where a scikit-learn `Pipeline` would take one for all, so that
    thousands of LBP counts need not become floats to stand beside the DCT.

    Examples
    --------
    >>> from chavf_lib.reduction import LDA, MutualInfoSelector
    >>> rng = np.random.default_rng(0)
    >>> views, states = [rng.random((500, 96)), rng.poisson(4, (500, 177))], rng.integers(0, 30, 500)
    >>> cascade = Cascade([[LDA(20)], [MutualInfoSelector(k=40)]], [LDA(25)])
    >>> cascade.fitted(views, states).transform(views).shape
    (500, 25)
    """

    branches: Sequence[Steps]
    joint: Steps = ()

    def fitted(self, views: Sequence[np.ndarray | Rows], labels: np.ndarray, fit: Fit = fit_copy) -> Self:
        """A copy with every step fitted, by `fit`, on what the steps before it give."""

        def chain(steps: Steps, rows: Rows) -> tuple[list[BaseEstimator], Rows]:
            done = []
            for step in steps:
                done.append(fit(step, rows, labels))
                rows = rows.through(done[-1].transform)
            return done, rows

        chains = [chain(steps, Rows.of(view)) for steps, view in zip(self.branches, views, strict=True)]
        joint, _ = chain(self.joint, Rows.side_by_side([rows for _, rows in chains]))
        return type(self)([steps for steps, _ in chains], joint)

    def transform(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """(frames, size) float32, from one (frames, columns) array for each branch."""
        reduced = [_apply(steps, view) for steps, view in zip(self.branches, views, strict=True)]
        return _apply(self.joint, np.hstack(reduced, dtype=np.float32)).astype(np.float32, copy=False)


def _apply(steps: Steps, features: np.ndarray) -> np.ndarray:
    for step in steps:
        features = step.transform(features)
    return features
