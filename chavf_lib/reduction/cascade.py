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
    """Fit a clone of `step`. A step from outside this package gets the rows as one array."""
    own = type(step).__module__.startswith(f"{__package__}.")
    return clone(step).fit(rows if own else rows.whole(), labels)


@dataclass(frozen=True)
class Cascade:
    """Reduce the features of each branch separately, join the results, and reduce them again.

    This is Sui et al. Fig. 3 (lesson 06). It takes one array for each branch, where a scikit-learn
    `Pipeline` would take one for all, so that thousands of LBP counts need not be converted to floats.

    Parameters
    ----------
    branches : sequence of sequences of transformers
        The steps of each branch, in order. A branch with none passes its features on unchanged.
    joint : sequence of transformers
        The steps that follow the join.

    Examples
    --------
    >>> from chavf_lib.reduction import LDA, MutualInfoSelector
    >>> rng = np.random.default_rng(0)
    >>> features, states = [rng.random((500, 96)), rng.poisson(4, (500, 177))], rng.integers(0, 30, 500)
    >>> cascade = Cascade([[LDA(20)], [MutualInfoSelector(k=40)]], [LDA(25)])
    >>> cascade.fitted(features, states).transform(features).shape
    (500, 25)
    """

    branches: Sequence[Steps]
    joint: Steps = ()

    def fitted(self, features: Sequence[np.ndarray | Rows], labels: np.ndarray, fit: Fit = fit_copy) -> Self:
        """Return a copy in which each step is fitted on the output of the steps before it.

        Parameters
        ----------
        features : sequence of ndarray or Rows
            The (frames, columns) features of each branch.
        labels : ndarray, shape (frames,)
            The class of each frame.
        fit : callable
            Takes a step, its rows and the labels, and returns the fitted step. A cache can wrap it.
        """

        def chain(steps: Steps, rows: Rows) -> tuple[list[BaseEstimator], Rows]:
            done = []
            for step in steps:
                done.append(fit(step, rows, labels))
                rows = rows.through(done[-1].transform)
            return done, rows

        chains = [chain(steps, Rows.of(table)) for steps, table in zip(self.branches, features, strict=True)]
        joint, _ = chain(self.joint, Rows.side_by_side([rows for _, rows in chains]))
        return type(self)([steps for steps, _ in chains], joint)

    def transform(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """Reduce the (frames, columns) features of each branch to one (frames, D) float32 array."""
        reduced = [_apply(steps, table) for steps, table in zip(self.branches, features, strict=True)]
        return _apply(self.joint, np.hstack(reduced, dtype=np.float32)).astype(np.float32, copy=False)


def _apply(steps: Steps, features: np.ndarray) -> np.ndarray:
    for step in steps:
        features = step.transform(features)
    return features
