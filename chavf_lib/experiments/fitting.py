"""From training clips to a reader. Nothing else is seen here, so nothing else can be fitted to."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from statistics import median_low

import numpy as np
from sklearn.base import BaseEstimator, clone

from chavf_lib import hmm
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.cache import Stage, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.folds import held_out
from chavf_lib.experiments.labels import Labels, labels_stage
from chavf_lib.experiments.reader import LipReader, PhraseReader, Reader
from chavf_lib.experiments.recipes import Recipe
from chavf_lib.experiments.scoring import best_of, count_errors
from chavf_lib.experiments.svm import PhraseSvm
from chavf_lib.experiments.views import clip_views
from chavf_lib.features import HMM_RATE, from_hmm_rate, to_hmm_rate
from chavf_lib.hmm.decoding import viterbi
from chavf_lib.hmm.grammar import expand
from chavf_lib.reduction import MutualInfoSelector
from chavf_lib.reduction.cascade import Cascade, fit_copy

PENALTIES = (0, 10, 20, 30, 45, 65, 90, 130, 180, 250, 350, 500)  # nats
SHARED_SELECTION = 310  # a smaller selection is cut from one of this size


@dataclass(frozen=True)
class Plan:
    """Everything but the clips that decides what is fitted."""

    recipe: Recipe
    modality: str
    corpus: str
    grammar: hmm.Grammar
    crop_width: float
    states: int | None
    gaussians: int
    passes: int

    @property
    def reduces(self) -> bool:
        return any([self.recipe.joint, *(branch.steps for branch in self.recipe.branches)])

    @property
    def needs_labels(self) -> bool:
        return self.reduces or not self.recipe.recogniser


def reader_stage(plan: Plan, clips: Sequence[Clip]) -> Stage[Reader]:
    return stage("readers", fingerprint(_fit, plan, identities(clips)), partial(_fit, plan, clips))


def _fit(plan: Plan, clips: Sequence[Clip]) -> Reader:
    """Label the frames, fit the cascade to those labels at the video's rate, and train the recogniser."""
    recipe, rate = plan.recipe, median_low(clip.rate for clip in clips)
    labels = labels_stage(clips, plan.states).result() if plan.needs_labels else Labels({}, [], "")
    if plan.modality == "audio":
        labels = labels._replace(
            alignments=[a for a, c in zip(labels.alignments, clips, strict=True) if c.heard]
        )
        clips, rate = [clip for clip in clips if clip.heard], HMM_RATE
    features = [branch.feature for branch in recipe.branches]
    views = list(map(clip_views(features, plan.modality, rate), clips))
    cascade = Cascade([branch.steps for branch in recipe.branches], recipe.joint)
    if plan.reduces:
        cascade = cascade.fitted(*labels.frames(views, rate), _fit_step)
    tracks = [cascade.transform(one) for one in views]

    front = plan.corpus, plan.crop_width, rate, plan.modality, features, cascade
    unseen = sorted(plan.grammar.words - {word for clip in clips for word in clip.words})
    notes = [f"never said in training, so never read: {', '.join(unseen)}"] if unseen else []
    if recipe.recogniser:
        svm = PhraseSvm(tracks, [clip.words[0] for clip in clips], recipe.recogniser.segments)
        return PhraseReader(*front, tuple(notes), svm)
    training, penalty = _train_hmms(plan, clips, [to_hmm_rate(track, rate) for track in tracks], labels)
    notes += [
        f"{clips[i].utterance.name}: too short for its words, so not trained on" for i in training.too_short
    ]
    if training.starved:
        notes.append(f"too few training frames for some states of: {', '.join(training.starved)}")
    return LipReader(*front, tuple(notes), training.hmms, plan.grammar, penalty)


def _fit_step(step: BaseEstimator, features: np.ndarray, labels: np.ndarray) -> BaseEstimator:
    """Recipes that begin alike share their fitted steps."""
    if type(step) is MutualInfoSelector and step.k in range(1, SHARED_SELECTION):
        fitted = copy(_fit_step(clone(step).set_params(k=SHARED_SELECTION), features, labels))
        fitted.k, fitted.order_ = step.k, fitted.order_[: step.k]
        return fitted
    key = fingerprint(step, features, labels)
    return stage("steps", key, partial(fit_copy, step, features, labels)).result()


def _train_hmms(
    plan: Plan, clips: Sequence[Clip], tracks: list[np.ndarray], labels: Labels
) -> tuple[hmm.Training, int]:
    """The HMMs, and the penalty for a word that suits training clips which they had not yet seen."""
    transcripts = [clip.words for clip in clips]
    train = partial(hmm.train, gaussians=plan.gaussians, passes=plan.passes)
    choosing = plan.grammar.loops and len(clips) > 1
    aside = held_out([clip.utterance for clip in clips]) if choosing else [False] * len(clips)
    kept = [i for i in range(len(clips)) if not aside[i]]
    paths = {
        i: from_hmm_rate(found.states, HMM_RATE, len(tracks[i]))
        for i in kept
        if (found := labels.alignments[i])
    }
    if not paths:
        raise ChavfError(f"{len(clips)} utterances are too few to train on")
    start = hmm.from_labels(labels.units, [tracks[i] for i in paths], list(paths.values()))
    training = train(start, [tracks[i] for i in kept], [transcripts[i] for i in kept])
    if not choosing:
        return training, 0

    graphs = [expand(training.hmms, plan.grammar, penalty) for penalty in PENALTIES]
    credit = np.zeros(len(graphs))
    for i in np.flatnonzero(aside):
        scores = training.hmms.emissions(tracks[i], graphs[0].states).scores
        with suppress(hmm.TooShortError):
            credit += [count_errors(transcripts[i], viterbi(graph, scores).words).credit for graph in graphs]
    return train(training, tracks, transcripts), best_of(PENALTIES, credit)
