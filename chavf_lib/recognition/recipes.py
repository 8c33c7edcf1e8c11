"""Recipes: values that say how a mouth becomes words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, Self

from sklearn.base import BaseEstimator, clone, is_classifier

from chavf_lib.checks import one_of
from chavf_lib.errors import ChavfError
from chavf_lib.features import (
    HMM_RATE,
    dynamic_dct,
    dynamic_mfcc,
    edge_histograms,
    lbp_top,
    motion_histograms,
    pattern_histograms,
    precomputed,
)
from chavf_lib.hmm import Grammar
from chavf_lib.recognition.examples import Feature
from chavf_lib.recognition.front_end import MODALITIES, FrontEnd, streams_of
from chavf_lib.recognition.kernel import Kernel
from chavf_lib.recognition.pooling import Pooled
from chavf_lib.recognition.recogniser import Recogniser, UserRecogniser
from chavf_lib.recognition.settings import nested_settings, with_setting
from chavf_lib.recognition.svm import Svm
from chavf_lib.recognition.word_hmms import WordHmms
from chavf_lib.reduction import LDA, Cascade, MutualInfoSelector, ScaledPCA


@dataclass(frozen=True)
class Branch:
    """A feature, and the transformers that reduce it.

    Parameters
    ----------
    feature : callable
        Takes (T, H, W) crops, which are uint8 if gray, and returns (T, D) values.
        In the modality "audio" it is given (T, 13) MFCCs,
        and in the modality "features" the (T, D) values that were computed elsewhere.
    steps : list of scikit-learn transformers
        They are fitted in turn, on the training frames and the class of each.

    Examples
    --------
    >>> Branch(lbp_top, [MutualInfoSelector("mrmr", k=310), LDA(40)]).steps[1]
    LDA(k=40)
    """

    feature: Feature
    steps: Sequence[BaseEstimator] = ()

    def __post_init__(self) -> None:
        if not callable(self.feature):
            raise ChavfError(f"the feature of a branch must be a function, not {self.feature!r}")
        _check_steps(self.steps)


@dataclass(frozen=True)
class Recipe:
    """A description of a lip reader: its features, their reduction (Sui et al. Fig. 3), and its recogniser.

    Parameters
    ----------
    name : str
    branches : list of Branch
    joint : list of scikit-learn transformers
        They reduce the branches once these are joined.
    modality : {"gray", "depth", "both", "audio", "gray + audio", "features"}, optional
        The streams to read; by default, all the video that there is. Gray and depth features are joined
        before any reduction.
    recogniser : optional
        `WordHmms` by default; or `Svm`, `Kernel`, `Phones`, a scikit-learn classifier, or any object with
        the methods ``fit(tracks, texts)`` and ``recognise(track)``.
    for_phrases : dict
        Settings that differ where each utterance is one word or phrase, as ``name: (usual, for phrases)``.
        A setting that no longer has its usual value is left alone.

    Examples
    --------
    >>> Recipe("mine", [Branch(lbp_top)], [LDA(30)]).with_settings(joint__0__k=10).joint
    [LDA(k=10)]
    """

    name: str = field(compare=False)
    branches: Sequence[Branch]
    joint: Sequence[BaseEstimator] = ()
    modality: str | None = None
    recogniser: Any = None
    for_phrases: Mapping[str, tuple[object, object]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.recogniser is None:
            object.__setattr__(self, "recogniser", WordHmms())
        if self.modality is not None:
            one_of("modality", self.modality, MODALITIES)
        if not _list_of(self.branches, Branch) or not self.branches:
            raise ChavfError(
                f"recipe {self.name} needs a list of at least one branch, as in [Branch(lbp_top)]"
            )
        _check_steps(self.joint)
        if not self.new_recogniser().reads_phones and self.modality == "gray + audio":
            raise ChavfError("only phone recognisers join audio to video: for word HMMs, use fuse")

    def on(self, modality: str | None) -> Self:
        """Give the same recipe for another modality."""
        return replace(self, modality=modality)

    def with_settings(self, **settings: object) -> Self:
        """Give a copy with some nested settings changed, such as ``branches__1__feature__radius=2``."""
        recipe = self
        # A part is replaced before its own settings are changed.
        for name in sorted(settings, key=lambda name: (name == "for_phrases", name)):
            if name not in (known := nested_settings(recipe)):
                nearest = "".join(f": did you mean {one}?" for one in get_close_matches(name, known, 1))
                raise ChavfError(f"recipe {self.name} has no setting {name}{nearest}")
            rest = {
                key: pair
                for key, pair in recipe.for_phrases.items()
                if not f"{key}__".startswith(f"{name}__")
            }
            recipe = with_setting(replace(recipe, for_phrases=rest), name, settings[name])
        return recipe

    def for_grammar(self, grammar: Grammar) -> Self:
        """Give the recipe with its settings `for_phrases` applied or dropped, as the grammar asks."""
        now = nested_settings(self) if grammar.isolated and self.for_phrases else {}
        changes = {
            name: new for name, (usual, new) in self.for_phrases.items() if now.get(name, ...) == usual
        }
        return replace(self, for_phrases={}).with_settings(**changes)

    def streams(self, modality: str) -> set[str]:
        """Give all the streams that it reads, taking `modality` unless it has one of its own."""
        modality = self.modality or modality
        read = {stream for branch in self.branches for stream in streams_of(branch.feature, modality)}
        return read | {"audio"} & {*MODALITIES[modality]}

    def front_end(self, rate: float, modality: str) -> FrontEnd:
        """Make its unfitted front end for video at `rate`, taking `modality` unless it has one of its own."""
        cascade, modality = Cascade([b.steps for b in self.branches], self.joint), self.modality or modality
        features = [branch.feature for branch in self.branches]
        return FrontEnd(features, cascade, modality, HMM_RATE if modality == "audio" else rate)

    def new_recogniser(self) -> Recogniser:
        """Make an unfitted copy of its recogniser, with the interface of the library's own."""
        given = self.recogniser
        if isinstance(given, type):
            raise ChavfError(f"the recogniser must be an object, not a class: write {given.__name__}()")
        if isinstance(given, Recogniser):
            return clone(given)
        if hasattr(given, "fit") and hasattr(given, "recognise"):
            return UserRecogniser(given)
        if isinstance(given, BaseEstimator) and is_classifier(given):
            return Pooled(given)
        raise ChavfError(
            f"{given if isinstance(given, str) else type(given).__name__} is not a recogniser: give a "
            "scikit-learn classifier, or an object with the methods fit(tracks, texts) and recognise(track)"
        )


def _list_of(items: object, kind: type) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)


def _check_steps(steps: Sequence[BaseEstimator]) -> None:
    if not _list_of(steps, BaseEstimator) or not all(hasattr(step, "transform") for step in steps):
        raise ChavfError(f"steps must be a list of scikit-learn transformers, as in [LDA(20)], not {steps!r}")


_DCT, _LBP = Branch(dynamic_dct, [LDA(20)]), Branch(lbp_top, [MutualInfoSelector("mrmr", k=310)])
# Mean normalisation would make the DCT branch's average, which is all that the SVM sees, zero.
_RAW_DCT = Branch(partial(dynamic_dct, normalise=False), [LDA(20)])
_PLUS = Recipe(
    "plus",
    [
        Branch(feature, [ScaledPCA(250)])
        for feature in (pattern_histograms, edge_histograms, motion_histograms)
    ],
    [LDA(60, shrinkage=0.4)],
    recogniser=Kernel(decay=1.5),
    for_phrases={"joint__0__k": (60, 30), "joint__0__shrinkage": (0.4, 0.7), "recogniser__decay": (1.5, 3)},
)

AUDIO = Recipe("audio", [Branch(dynamic_mfcc)], modality="audio")
RECIPES = {
    recipe.name: recipe
    for recipe in [
        Recipe("dct-lda", [_DCT]),
        Recipe("chavf", [_DCT, _LBP], joint=[LDA(50)]),
        Recipe("lbp-svm", [Branch(lbp_top)], recogniser=Svm(segments=3)),
        Recipe("chavf-svm", [_RAW_DCT, _LBP], joint=[LDA(50)], recogniser=Svm(segments=1)),
        _PLUS,
    ]
}
FEATURES = replace(
    _PLUS, name="features", branches=[Branch(precomputed, [ScaledPCA(250)])], modality="features"
)


def named_recipe(recipe: Recipe | str) -> Recipe:
    """Look up a recipe by its name: one of `RECIPES`, or "audio" or "features", which read no video."""
    known = RECIPES | {other.name: other for other in (AUDIO, FEATURES)}
    if not isinstance(recipe, Recipe | str):
        raise ChavfError(f"a recipe must be a Recipe or the name of one, not a {type(recipe).__name__}")
    return recipe if isinstance(recipe, Recipe) else known[one_of("recipe", recipe, list(known))]
