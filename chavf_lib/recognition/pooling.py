"""Classifying whole utterances by their features' means over time (Sui et al. 4.3, lesson 08)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import get_tags

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.recognition.recogniser import Recogniser, Task, Words

ROUNDING = 1e-5  # of a feature's spread over frames: a pooled spread under this is only rounding error


def pool(track: np.ndarray, segments: int = 1) -> np.ndarray:
    """Average features over each of some equal stretches of time, which may share a frame.

    Parameters
    ----------
    track : (T, D) array
    segments : int
        The number of stretches. With one, the order of the frames is lost.

    Returns
    -------
    (segments * D,) array

    Examples
    --------
    >>> pool(np.array([[0.0], [3], [6]]), segments=2).tolist()
    [1.0, 5.0]
    """
    edges = np.linspace(0, len(track), whole_number("segments", segments) + 1)[:, None]
    shares = np.diff(np.clip(edges - np.arange(len(track)), 0, 1), axis=0)
    return (shares @ track).ravel() * segments / len(track)


class Pooling(Recogniser):
    """The base of recognisers that pool each track, and standardise the pools by `mean_` and `spread_`."""

    needs_phrases: ClassVar = True
    segments: int

    def _fit_pools(
        self, tracks: Sequence[np.ndarray], texts: Sequence[str], centre: bool = True
    ) -> np.ndarray:
        if len(set(texts)) < 2:
            raise ChavfError("a classifier needs at least two classes to train on")
        pools = np.array([pool(track, self.segments) for track in tracks])
        spread, over_time = pools.std(axis=0), np.mean([track.std(axis=0) for track in tracks], axis=0)
        self.mean_, self.dimension_ = centre * pools.mean(axis=0), pools.shape[1]
        self.spread_ = np.where(spread > ROUNDING * np.tile(over_time, self.segments), spread, np.inf)
        return self._standardise(pools)

    def _standardise(self, pools: np.ndarray) -> np.ndarray:
        return ((pools - self.mean_) / self.spread_).astype(np.float32)


@dataclass
class Pooled(Pooling):
    """Recognise phrases with a scikit-learn classifier, on pooled and standardised features.

    A bare classifier in a recipe is wrapped in this, with three segments.

    Parameters
    ----------
    classifier : estimator
    segments : int
        The number of equal stretches of time that are averaged apart.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> rising = np.arange(6.0)[:, None]
    >>> Pooled(RidgeClassifier(), segments=2).fit([rising, -rising], ["up", "down"]).recognise(2 * rising)
    ('up',)
    """

    classifier: Any
    segments: int = 3

    def __post_init__(self) -> None:
        if not (isinstance(self.classifier, BaseEstimator) and is_classifier(self.classifier)):
            raise ChavfError(f"Pooled takes a scikit-learn classifier, not {self.classifier!r}")

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task | None = None) -> Self:
        pools = self._fit_pools(tracks, texts, centre=not get_tags(self.classifier).input_tags.positive_only)
        self.classifier_ = clone(self.classifier).fit(pools, np.array(texts, object))
        return self

    def recognise(self, track: np.ndarray) -> Words:
        [found] = self.classifier_.predict(self._standardise(pool(track, self.segments)[None]))
        return (str(found),)
