"""From training clips to a reader. Nothing else is seen here, so nothing else can be fitted to."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import compress, repeat
from math import ceil
from statistics import median_low
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.cache import Stage, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.folds import held_out
from chavf_lib.experiments.kernel_reader import KernelReader, RenamingReader, train_phrases
from chavf_lib.experiments.labels import Labels, States, labels_stage, spelt, time_segments
from chavf_lib.experiments.phone_reader import PhoneReader, phone_observations
from chavf_lib.experiments.reader import LipReader, PhraseReader, Reader
from chavf_lib.experiments.recipes import MODALITIES, Kernel, Phones, Recipe, Svm
from chavf_lib.experiments.scoring import best_of, count_errors
from chavf_lib.experiments.svm import PhraseSvm
from chavf_lib.experiments.views import clip_rows, clip_views
from chavf_lib.features import HMM_RATE, from_hmm_rate, to_hmm_rate
from chavf_lib.hmm import Grammar, HmmSet, Lexicon, TooShortError, Training, Triphones, from_labels, train
from chavf_lib.hmm.decoding import viterbi
from chavf_lib.hmm.grammar import Graph, expand
from chavf_lib.hmm.training import Transcripts
from chavf_lib.reduction import LDA, DirectLDA, MutualInfoSelector
from chavf_lib.reduction.cascade import Cascade, fit_copy
from chavf_lib.reduction.rows import Rows

PENALTIES: Sequence[int] = (0, 10, 20, 30, 45, 65, 90, 130, 180, 250, 350, 500)  # nats
# A loop of triphones is slow to search, so its penalty is chosen from fewer, on at most so many clips.
PHONE_PENALTIES, PHONE_CLIPS = (0, 10, 20, 35, 60, 100), 32
SHARED_SIZE = 310  # a smaller selection or LDA is cut from one of this size, in the attribute named here
_NESTED = {MutualInfoSelector: "order_", LDA: "projection_", DirectLDA: "projection_"}


@dataclass(frozen=True)
class Plan:
    """Everything but the clips that decides what is fitted."""

    recipe: Recipe
    modality: str
    corpus: str
    grammar: Grammar
    crop_width: float
    states: States
    gaussians: int
    passes: int

    @property
    def cascade(self) -> Cascade:
        """Not yet fitted."""
        return Cascade([branch.steps for branch in self.recipe.branches], self.recipe.joint)

    @property
    def reduces(self) -> bool:
        return any([self.recipe.joint, *(branch.steps for branch in self.recipe.branches)])

    @property
    def by_segments(self) -> bool:
        """Whether the classes of the frames are time segments, and not HMM states."""
        return isinstance(self.recipe.recogniser, Kernel) and self.grammar.isolated

    @property
    def has_hmms(self) -> bool:
        return not (self.by_segments or isinstance(self.recipe.recogniser, Svm))

    @property
    def needs_labels(self) -> bool:
        return self.has_hmms or (self.reduces and not self.by_segments)


def reader_stage(plan: Plan, clips: Sequence[Clip]) -> Stage[Reader]:
    key = fingerprint(_fit, plan, identities(clips))
    return stage("readers", key, partial(_fit, plan, clips), partial(_needs, plan, clips, plan.reduces))


def reader_stages(plans: Sequence[Plan], clips: Sequence[Clip]) -> list[Stage[Reader]]:
    return [reader_stage(plan, clips) for plan in plans]


def _cascade_stage(plan: Plan, clips: Sequence[Clip]) -> Stage[Cascade]:
    key = fingerprint(_fit_cascade, plan, identities(clips))
    return stage("cascades", key, partial(_fit_cascade, plan, clips), partial(_needs, plan, clips, False))


def _needs(plan: Plan, clips: Sequence[Clip], cascade: bool) -> list[Stage[Any]]:
    if cascade:
        return [_cascade_stage(plan, clips)]
    return [labels_stage(clips, plan.states)] if plan.needs_labels else []


def _material(plan: Plan, clips: Sequence[Clip]) -> tuple[Sequence[Clip], Labels, float]:
    """The clips that have the plan's modality, their labels, and the rate of their features."""
    rate = HMM_RATE if plan.modality == "audio" else median_low(clip.rate for clip in clips)
    labels = labels_stage(clips, plan.states).result() if plan.needs_labels else Labels({}, [], "")
    if "audio" in MODALITIES[plan.modality]:
        heard = [clip.heard for clip in clips]
        clips = list(compress(clips, heard))
        labels = labels._replace(alignments=list(compress(labels.alignments, heard)))
    return clips, labels, rate


def _fit(plan: Plan, clips: Sequence[Clip]) -> Reader:
    """Label the frames, fit the cascade to those labels at the video's rate, and train the recogniser."""
    recipe, cascade = plan.recipe, _cascade_stage(plan, clips).result() if plan.reduces else plan.cascade
    clips, labels, rate = _material(plan, clips)
    features = [branch.feature for branch in recipe.branches]
    tracks, sounds = [], []
    for views in map(clip_views(features, plan.modality, rate), clips):
        tracks.append(cascade.transform(views[: len(features)]))
        sounds.append(views[len(features) :])

    front = plan.corpus, plan.crop_width, rate, plan.modality, features, cascade
    unseen = sorted(plan.grammar.words - {word for clip in clips for word in spelt(clip.words, plan.states)})
    notes = [f"never said in training, so never read: {', '.join(unseen)}"] if unseen else []
    recogniser, said = recipe.recogniser, [clip.words for clip in clips]
    if isinstance(recogniser, Svm):
        svm = PhraseSvm(tracks, [words[0] for words in said], recogniser.segments)
        return PhraseReader(*front, tuple(notes), svm)
    if isinstance(recogniser, Kernel) and plan.by_segments:
        classifier = train_phrases(tracks, [words[0] for words in said], recogniser.decay)
        return KernelReader(*front, tuple(notes), classifier)
    if isinstance(recogniser, Phones):
        observed = list(map(phone_observations, tracks, repeat(rate), sounds))
    else:
        observed = [to_hmm_rate(track, rate) for track in tracks]
    training, penalty, triphones = _train_hmms(plan, clips, observed, labels)
    notes += [
        f"{clips[i].utterance.name}: too short for its words, so not trained on" for i in training.too_short
    ]
    if training.starved:
        notes.append(f"too few training frames for some states of: {', '.join(training.starved)}")
    back = tuple(notes), training.hmms, plan.grammar, penalty
    if isinstance(recogniser, Phones):
        return PhoneReader(*front, *back, _graph(plan, triphones, training.hmms, penalty), triphones)
    if isinstance(recogniser, Kernel):
        return RenamingReader.trained(LipReader(*front, *back), tracks, said, recogniser.decay)
    return LipReader(*front, *back)


def _fit_cascade(plan: Plan, clips: Sequence[Clip]) -> Cascade:
    clips, labels, rate = _material(plan, clips)
    clips = clips if plan.by_segments else list(compress(clips, labels.alignments))
    tables = [clip_rows(branch.feature, plan.modality, rate, clips) for branch in plan.recipe.branches]
    if plan.by_segments:
        assert isinstance(plan.recipe.recogniser, Kernel)
        phrases = [clip.words[0] for clip in clips]
        classes = time_segments(tables[-1].pieces(), phrases, plan.recipe.recogniser.segments)
    else:
        classes = labels.states(map(len, tables[0].pieces()), rate)
    return plan.cascade.fitted(tables, classes, _fit_step)


def _fit_step(step: BaseEstimator, rows: Rows, labels: np.ndarray) -> BaseEstimator:
    """Recipes that begin alike share their fitted steps, and so do all the sizes of a sweep."""
    if (nested := _NESTED.get(type(step))) and step.k in range(1, SHARED_SIZE):
        fitted = copy(_fit_step(clone(step).set_params(k=SHARED_SIZE), rows, labels))
        fitted.k = step.k
        setattr(fitted, nested, getattr(fitted, nested)[..., : step.k].copy())
        return fitted
    return stage("steps", fingerprint(step, rows, labels), partial(fit_copy, step, rows, labels)).result()


def _train_hmms(
    plan: Plan, clips: Sequence[Clip], tracks: list[np.ndarray], labels: Labels
) -> tuple[Training, int, Triphones | None]:
    """The HMMs, the penalty that suits training clips which they had not yet seen, and any tying."""
    transcripts: Transcripts = [clip.words for clip in clips]
    refine = partial(train, gaussians=plan.gaussians, passes=plan.passes)
    choosing = plan.grammar.loops and len(clips) > 1
    aside = held_out([clip.utterance for clip in clips]) if choosing else [False] * len(clips)
    kept = [i for i in range(len(clips)) if not aside[i]]
    aligned = {i: found.states for i in kept if (found := labels.alignments[i])}
    if not aligned:
        raise ChavfError(f"{len(clips)} utterances are too few to train on")
    labelled = [tracks[i] for i in aligned]
    paths = [from_hmm_rate(states, HMM_RATE, len(tracks[i])) for i, states in aligned.items()]
    start, triphones = from_labels(labels.units, labelled, paths), None
    if plan.recipe.recogniser == Phones(triphones=True):
        assert isinstance(plan.states, Lexicon)
        lexicon = Lexicon({word: plan.states.entries[word] for words in transcripts for word in words})
        said = [transcripts[i] for i in aligned]
        triphones = Triphones.tied(lexicon, labelled, said, paths, start.floor)
        units, transcripts = triphones.in_context(transcripts)
        start = from_labels(units, labelled, list(map(triphones.relabel, said, paths)))
    training = refine(start, [tracks[i] for i in kept], [transcripts[i] for i in kept])
    if not choosing:
        return training, 0, triphones

    penalties, tried = PENALTIES, np.flatnonzero(aside).tolist()
    if isinstance(plan.recipe.recogniser, Phones):
        penalties, tried = PHONE_PENALTIES, tried[:: ceil(len(tried) / PHONE_CLIPS)]
    graphs = [_graph(plan, triphones, training.hmms, penalty) for penalty in penalties]
    credit = np.zeros(len(graphs))
    for i in tried:
        scores, truth = (
            training.hmms.scores(tracks[i], graphs[0].states),
            spelt(clips[i].words, plan.states),
        )
        with suppress(TooShortError):
            credit += [count_errors(truth, viterbi(graph, scores).words).credit for graph in graphs]
    return refine(training, tracks, transcripts), best_of(penalties, credit), triphones


def _graph(plan: Plan, triphones: Triphones | None, hmms: HmmSet, penalty: float) -> Graph:
    return triphones.loop(hmms, penalty) if triphones else expand(hmms, plan.grammar, penalty)
