"""Recipes: values that say how a mouth becomes words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from chavf_lib.checks import one_of, whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.features import (
    dynamic_dct,
    dynamic_mfcc,
    edge_histograms,
    lbp_top,
    motion_histograms,
    pattern_histograms,
)
from chavf_lib.reduction import LDA, MutualInfoSelector, ScaledPCA

Feature = Callable[[np.ndarray], np.ndarray]

MODALITIES = {
    "gray": ("gray",),
    "depth": ("depth",),
    "both": ("gray", "depth"),
    "audio": ("audio",),
    "gray + audio": ("gray", "audio"),
}


@dataclass(frozen=True)
class Branch:
    """A function from (T, H, W) crops to (T, D) features, and the transformers that reduce them in turn.

    For the modality "audio", the function is given (T, 13) MFCCs.
    """

    feature: Feature
    steps: Sequence[BaseEstimator] = ()


@dataclass(frozen=True)
class Svm:
    """Classify whole utterances by their mean features in each of some equal time `segments`."""

    segments: int = 1

    def __post_init__(self) -> None:
        whole_number("segments", self.segments)


@dataclass(frozen=True)
class Kernel:
    """Name each word by the global alignment kernel. In a string of words, HMMs first find where they are.

    On isolated phrases there are no HMMs: the classes for any reduction are time `segments` of each phrase.
    Two words at the mean distance are alike by exp(-`decay`).
    """

    decay: float = 1.5
    segments: int = 7

    def __post_init__(self) -> None:
        if not self.decay > 0:
            raise ChavfError(f"decay must be positive, not {self.decay!r}")
        whole_number("segments", self.segments)


@dataclass(frozen=True)
class Phones:
    """Read phones, in a `PhoneExperiment`, with three-state HMMs: tied `triphones`, or else monophones.

    The reduced features lose their mean and get deltas. On "gray + audio", 39 MFCC values are joined to them.
    """

    triphones: bool = True


@dataclass(frozen=True)
class Recipe:
    """Branches, and the transformers that reduce them once joined (Sui et al. Fig. 3).

    `modality` is one of `MODALITIES`; None takes all the video that the corpus has. Gray and
    depth features are joined before any reduction. The `recogniser` is word HMMs unless another is given.
    A recipe `for_phrases` takes this one's place where each utterance is one word or phrase.
    """

    name: str = field(compare=False)
    branches: Sequence[Branch]
    joint: Sequence[BaseEstimator] = ()
    modality: str | None = None
    recogniser: Svm | Kernel | Phones | None = None
    for_phrases: "Recipe | None" = None

    def __post_init__(self) -> None:
        if self.modality is not None:
            one_of("modality", self.modality, MODALITIES)
        if self.modality == "gray + audio" and not isinstance(self.recogniser, Phones):
            raise ChavfError("only phone recognisers join audio to video: for word HMMs, use fuse")
        if not self.branches:
            raise ChavfError(f"recipe {self.name} needs at least one branch")

    def on(self, modality: str | None) -> Self:
        """The same recipe for another modality."""
        return replace(self, modality=modality)


_DCT, _LBP = Branch(dynamic_dct, [LDA(20)]), Branch(lbp_top, [MutualInfoSelector("mrmr", k=310)])
# Mean normalisation would make the DCT branch's average, which is all that the SVM sees, zero.
_RAW_DCT = Branch(partial(dynamic_dct, normalise=False), [LDA(20)])
_HISTOGRAMS = [Branch(f, [ScaledPCA(250)]) for f in (pattern_histograms, edge_histograms, motion_histograms)]
_PLUS_PHRASES = Recipe("plus", _HISTOGRAMS, [LDA(30, shrinkage=0.7)], recogniser=Kernel(decay=3))

AUDIO = Recipe("audio", [Branch(dynamic_mfcc)], modality="audio")
RECIPES = {
    recipe.name: recipe
    for recipe in [
        Recipe("dct-lda", [_DCT]),
        Recipe("chavf", [_DCT, _LBP], joint=[LDA(50)]),
        Recipe("lbp-svm", [Branch(lbp_top)], recogniser=Svm(segments=3)),
        Recipe("chavf-svm", [_RAW_DCT, _LBP], joint=[LDA(50)], recogniser=Svm(segments=1)),
        Recipe("plus", _HISTOGRAMS, [LDA(60, shrinkage=0.4)], recogniser=Kernel(), for_phrases=_PLUS_PHRASES),
    ]
}


def named_recipe(recipe: Recipe | str) -> Recipe:
    return RECIPES[one_of("recipe", recipe, RECIPES)] if isinstance(recipe, str) else recipe
