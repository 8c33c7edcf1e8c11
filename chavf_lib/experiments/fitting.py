"""From training clips to a lip reader. Nothing else is seen here, so nothing else can be fitted to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from statistics import median_low
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from chavf_lib import hmm
from chavf_lib.corpora import Corpus
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.cache import stage
from chavf_lib.experiments.clips import Clip
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.folds import assign_folds
from chavf_lib.experiments.labels import labels_stage
from chavf_lib.experiments.profiles import Profile
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import MODALITIES, Feature, Recipe, extract
from chavf_lib.experiments.scoring import count_errors
from chavf_lib.features import HMM_RATE, from_hmm_rate, to_hmm_rate
from chavf_lib.hmm.decoding import viterbi
from chavf_lib.hmm.grammar import expand
from chavf_lib.reduction.cascade import Cascade, fit_copy

PENALTIES = (0, 10, 20, 30, 45, 65, 90, 130, 180, 250, 350, 500)  # nats
HELD_OUT = 5  # one training speaker in so many chooses the penalty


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

    @classmethod
    def of(cls, recipe: Recipe, corpus: Corpus, profile: Profile) -> Self:
        return cls(
            recipe.on(None),
            recipe.modality_for(corpus),
            corpus.entry.name,
            corpus.grammar,
            corpus.entry.crop_width,
            corpus.states,
            profile.gaussians,
            profile.passes,
        )


def fit(plan: Plan, clips: Sequence[Clip]) -> LipReader:
    """Label the frames, fit the cascade to those labels at the video's rate, and train HMMs at 100 Hz."""
    rate = median_low(clip.rate for clip in clips)
    labels = labels_stage(clips, plan.states).result()
    paths = {i: alignment.states for i, alignment in enumerate(labels.alignments) if alignment}
    features = [branch.feature for branch in plan.recipe.branches]
    views = [_features(feature, clips, plan.modality, rate) for feature in features]

    cascade = Cascade([branch.steps for branch in plan.recipe.branches], plan.recipe.joint).fitted(
        [np.concatenate([view[i] for i in paths]) for view in views],
        np.concatenate([from_hmm_rate(path, rate, len(views[0][i])) for i, path in paths.items()]),
        _fit_step,
    )
    tracks = [to_hmm_rate(cascade.transform(clip_views), rate) for clip_views in zip(*views, strict=True)]
    paths = {i: from_hmm_rate(path, HMM_RATE, len(tracks[i])) for i, path in paths.items()}
    transcripts = [clip.words for clip in clips]

    def trained(indices: list[int]) -> hmm.Training:
        known = [i for i in indices if i in paths]
        if not known:
            raise ChavfError(f"{len(clips)} utterances are too few to train on")
        start = hmm.from_labels(labels.units, [tracks[i] for i in known], [paths[i] for i in known])
        some = [tracks[i] for i in indices], [transcripts[i] for i in indices]
        return hmm.train(start, *some, gaussians=plan.gaussians, passes=plan.passes)

    if plan.grammar.loops and len(clips) > 1:
        protocol = "speakers" if len({clip.utterance.speaker for clip in clips}) > 1 else "utterances"
        folds = assign_folds([clip.utterance for clip in clips], protocol, HELD_OUT)
        training = trained([i for i, fold in enumerate(folds) if fold])
        held_out = [(tracks[i], transcripts[i]) for i, fold in enumerate(folds) if not fold]
        penalty = _best_penalty(training.hmms, plan.grammar, held_out)
        training = hmm.train(training, tracks, transcripts, gaussians=plan.gaussians, passes=plan.passes)
    else:
        training, penalty = trained(list(range(len(clips)))), 0

    notes = [
        f"{clips[i].utterance.name}: too short for its words, so not trained on" for i in training.too_short
    ]
    if unseen := sorted(plan.grammar.words - set(labels.units)):
        notes.append(f"never said in training, so never read: {', '.join(unseen)}")
    if training.starved:
        notes.append(f"too few training frames for some states of: {', '.join(training.starved)}")
    return LipReader(
        plan.corpus,
        plan.crop_width,
        rate,
        plan.modality,
        features,
        cascade,
        training.hmms,
        plan.grammar,
        penalty,
        (*notes,),
    )


def _features(feature: Feature, clips: Sequence[Clip], modality: str, rate: float) -> list[np.ndarray]:
    code = fingerprint(extract, feature, rate)

    def one(clip: Clip, stream: str) -> np.ndarray:
        key = fingerprint(code, clip.key, stream)
        return stage("features", key, lambda: extract(feature, clip.mouth(), stream, rate)).result()

    return [np.hstack([one(clip, stream) for stream in MODALITIES[modality]]) for clip in clips]


def _fit_step(step: BaseEstimator, features: np.ndarray, labels: np.ndarray) -> BaseEstimator:
    """Recipes that begin alike share their fitted steps."""
    return stage(
        "steps", fingerprint(step, features, labels), partial(fit_copy, step, features, labels)
    ).result()


def _best_penalty(
    hmms: hmm.HmmSet, grammar: hmm.Grammar, held_out: list[tuple[np.ndarray, tuple[str, ...]]]
) -> int:
    graphs = [expand(hmms, grammar, penalty) for penalty in PENALTIES]
    credit = np.zeros(len(graphs))
    for track, words in held_out:
        scores = hmms.emissions(track, graphs[0].states).scores
        with suppress(hmm.TooShortError):
            credit += [count_errors(words, viterbi(graph, scores).words).credit for graph in graphs]
    return median_low(np.compress(credit == credit.max(), PENALTIES).tolist())
