"""Recipes: values that say how a mouth becomes the vectors that the HMMs read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from chavf_lib.checks import finite_array, one_of
from chavf_lib.corpora import Corpus
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import dynamic_dct, lbp_top
from chavf_lib.mouth import Mouth
from chavf_lib.reduction import LDA, MutualInfoSelector

Feature = Callable[[np.ndarray], np.ndarray]

MODALITIES = {"gray": ("gray",), "depth": ("depth",), "both": ("gray", "depth")}


@dataclass(frozen=True)
class Branch:
    """A function from (T, H, W) crops to (T, D) features, and the transformers that reduce them in turn."""

    feature: Feature
    steps: Sequence[BaseEstimator] = ()


@dataclass(frozen=True)
class Recipe:
    """Branches, and the transformers that reduce them once joined (Sui et al. Fig. 3).

    `modality` is "gray", "depth" or "both"; None takes all that the corpus has. Gray and depth features
    are joined before any reduction.
    """

    name: str = field(compare=False)
    branches: Sequence[Branch]
    joint: Sequence[BaseEstimator] = ()
    modality: str | None = None

    def __post_init__(self) -> None:
        if self.modality is not None:
            one_of("modality", self.modality, MODALITIES)
        if not self.branches:
            raise ChavfError(f"recipe {self.name} needs at least one branch")

    def on(self, modality: str | None) -> Self:
        """The same recipe for another modality."""
        return replace(self, modality=modality)

    def obstacle(self, corpus: Corpus) -> str | None:
        """Why the recipe cannot run on this corpus, if it cannot."""
        if self.modality in ("depth", "both") and not corpus.has_depth:
            return f"needs depth, which {corpus.entry.name} lacks"
        return None

    def modality_for(self, corpus: Corpus) -> str:
        if obstacle := self.obstacle(corpus):
            raise ChavfError(f"{self.name} with modality {self.modality} {obstacle}")
        return self.modality or ("both" if corpus.has_depth else "gray")


RECIPES = {
    recipe.name: recipe
    for recipe in [
        Recipe("dct-lda", [Branch(dynamic_dct, [LDA(20)])]),
        Recipe(
            "chavf",
            [Branch(dynamic_dct, [LDA(20)]), Branch(lbp_top, [MutualInfoSelector("mrmr", k=310)])],
            joint=[LDA(50)],
        ),
    ]
}


def named_recipe(name: str) -> Recipe:
    return RECIPES[one_of("recipe", name, RECIPES)]


def extract(feature: Feature, mouth: Mouth, stream: str, rate: float) -> np.ndarray:
    """A feature of the "gray" or "depth" crops, at `rate` frames a second."""
    video = getattr(mouth.at_rate(rate), stream)
    if video is None:
        raise RecordingError("it has no depth")
    name = f"the result of {getattr(feature, '__name__', 'a feature')}"
    values = finite_array(name, feature(video.copy()), ("frames", "values"))
    if len(values) != len(video):
        raise ChavfError(f"{name} must have a row for each of the {len(video)} frames, not {len(values)}")
    return values
