"""The cascade (Sui et al. Fig. 3): reduce each kind of feature apart, join them, and reduce again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

Steps = Sequence[BaseEstimator]
Fit = Callable[[BaseEstimator, np.ndarray, np.ndarray], BaseEstimator]


def fit_copy(step: BaseEstimator, features: np.ndarray, labels: np.ndarray) -> BaseEstimator:
    return clone(step).fit(features, labels)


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

    def fitted(self, views: Sequence[np.ndarray], labels: np.ndarray, fit: Fit = fit_copy) -> Self:
        """A copy with every step fitted, by `fit`, on what the steps before it give."""

        def chain(steps: Steps, features: np.ndarray) -> list[BaseEstimator]:
            done: list[BaseEstimator] = []
            for step in steps:
                features = _apply(done[-1:], features)
                done.append(fit(step, features, labels))
            return done

        branches = [chain(steps, view) for steps, view in zip(self.branches, views, strict=True)]
        joint = chain(self.joint, type(self)(branches).transform(views)) if self.joint else []
        return type(self)(branches, joint)

    def transform(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """(frames, size) float32, from one (frames, columns) array for each branch."""
        reduced = [_apply(steps, view) for steps, view in zip(self.branches, views, strict=True)]
        return _apply(self.joint, np.hstack(reduced, dtype=np.float32)).astype(np.float32, copy=False)


def _apply(steps: Steps, features: np.ndarray) -> np.ndarray:
    for step in steps:
        features = step.transform(features)
    return features
