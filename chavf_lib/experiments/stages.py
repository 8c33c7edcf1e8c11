"""The steps of training as stages of the cache, so that recipes, folds and notebooks share them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from chavf_lib.cache import Stage
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.clips import CODE, Clip
from chavf_lib.experiments.folds import Fold
from chavf_lib.hmm import Grammar
from chavf_lib.recognition import LipReader, Recipe
from chavf_lib.recognition.audio_stream import AudioStream, choose_weights
from chavf_lib.recognition.examples import Example
from chavf_lib.recognition.front_end import FrontEnd
from chavf_lib.recognition.labels import Labels, States, label_frames
from chavf_lib.recognition.training import Trainer
from chavf_lib.reduction import LDA, Cascade, DirectLDA, MutualInfoSelector
from chavf_lib.reduction.cascade import fit_copy
from chavf_lib.reduction.rows import Rows

SHARED_SIZE = 310  # a smaller selection or LDA is cut from one of this size, in the attribute named here
_NESTED = {MutualInfoSelector: "order_", LDA: "projection_", DirectLDA: "projection_"}


class CachedTrainer(Trainer):
    """Reads each long step of training from the cache, if it is there."""

    def labels(self, examples: Sequence[Example], states: States, stream: str) -> Labels:
        return labels_stage(examples, states, stream).result()

    def cascade(self, *arguments: Any) -> Cascade:
        return _cascade_stage(*arguments).result()

    def step(self, step: BaseEstimator, rows: Rows, classes: np.ndarray) -> BaseEstimator:
        """Recipes that begin alike share their fitted steps, and so do all the sizes of a sweep."""
        if (nested := _NESTED.get(type(step))) and isinstance(step.k, int) and 0 < step.k < SHARED_SIZE:
            fitted = copy(self.step(clone(step).set_params(k=SHARED_SIZE), rows, classes))
            fitted.k = step.k
            setattr(fitted, nested, getattr(fitted, nested)[..., : step.k].copy())
            return fitted
        return Stage("steps", fit_copy, (step, rows, classes), CODE).result()


@dataclass(frozen=True)
class Fit:
    """A recipe with every setting made, and the clips to fit it to: all that decides the fitted reader."""

    recipe: Recipe
    rate: float
    grammar: Grammar
    states: States
    clips: Sequence[Clip]
    development: Sequence[Clip] = ()

    @property
    def modality(self) -> str:
        return self.recipe.modality or "gray"

    def stage(self) -> Stage[LipReader]:
        return Stage("readers", Fit._fit, (self,), CODE, self._needs)

    def reader(self) -> LipReader:
        return self.stage().result()

    def _fit(self) -> LipReader:
        reader = LipReader(self.recipe, self.rate, self.grammar, self.states)
        return reader.fit_examples(self.clips, self.grammar, self.modality, self.development, CachedTrainer())

    def _needs(self) -> list[Stage[Any]]:
        front_end, recogniser = self.recipe.front_end(self.rate, self.modality), self.recipe.new_recogniser()
        if front_end.reduces:
            return [
                _cascade_stage(front_end, self.clips, self.states, recogniser.time_segments(self.grammar))
            ]
        labels = labels_stage(self.clips, self.states, front_end.aligned_by)
        return [labels] if recogniser.has_hmms(self.grammar) else []


def reader_stages(*fits: Fit) -> list[Stage[LipReader]]:
    return [fit.stage() for fit in fits]


def labels_stage(clips: Sequence[Example], states: States, stream: str = "gray") -> Stage[Labels]:
    return Stage("labels", label_frames, (clips, states, stream), CODE)


def _cascade_stage(
    front_end: FrontEnd, clips: Sequence[Example], states: States, segments: int | None
) -> Stage[Cascade]:
    def needs() -> list[Stage[Labels]]:
        return [] if segments else [labels_stage(clips, states, front_end.aligned_by)]

    return Stage(
        "cascades", Trainer.cascade, (CachedTrainer(), front_end, clips, states, segments), CODE, needs
    )


def audio_stream_stage(audio: Fit, lips: Fit) -> Stage[AudioStream]:
    """Audio HMMs with their stream weights beside the lips, which are chosen on held-out clips."""
    kept, aside = Fold.within(audio.clips, audio.development)
    held, others = ([clip for clip in clips if clip.has_sound] for clips in (aside, kept))
    if not held or not others:
        raise ChavfError("too few clips have sound to choose its weight")
    fits = audio, replace(audio, clips=kept), replace(lips, clips=kept)
    return Stage("weights", _audio_stream, (*fits, held, others), CODE, partial(reader_stages, *fits))


def _audio_stream(
    final: Fit, audio: Fit, lips: Fit, held: Sequence[Clip], others: Sequence[Clip]
) -> AudioStream:
    return AudioStream(final.reader(), *choose_weights(audio.reader(), lips.reader(), held, others))
