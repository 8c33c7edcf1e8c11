"""Two recipes as the streams of one HMM (Sui et al. Eq. 8), at every weight."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.clips import identities
from chavf_lib.experiments.experiment import Experiment, Fold, Tested
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, reader_stages
from chavf_lib.experiments.labels import States, spelt
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import Phones, Recipe, named_recipe
from chavf_lib.experiments.result import Missing, Result
from chavf_lib.experiments.scoring import Estimate, best_of, count_errors
from chavf_lib.experiments.views import clip_views
from chavf_lib.features import HMM_RATE, from_hmm_rate
from chavf_lib.hmm import Streams

WEIGHTS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)


@dataclass(frozen=True)
class Fusion:
    """The results of two streams together.

    Attributes
    ----------
    at : the result at each of `WEIGHTS`: 1 is the first stream alone, and 0 the second
    chosen : the result when each fold takes the weight that was best on held-out training clips
    weight : the mean of those weights, with the least and the most
    """

    at: dict[float, Result | Missing]
    chosen: Result | Missing
    weight: Estimate | Missing


def fuse(
    experiment: Experiment, first: Recipe | str, second: Recipe | str, snr: float | None = None
) -> Fusion:
    """Train both recipes apart, on clean data, and test them together, with white noise at `snr` decibels."""
    recipes = named_recipe(first), named_recipe(second)
    if any(recipe.recogniser not in (None, Phones(triphones=False)) for recipe in recipes):
        raise ChavfError("only recipes with HMMs of words or monophones can be streams")
    if "audio" in (recipes[1].modality or ""):
        raise ChavfError("audio must be the first stream")
    if missing := experiment.lacks(first) or experiment.lacks(second):
        return Fusion(dict.fromkeys(WEIGHTS, missing), missing, missing)
    # An inner fold's cascade is fitted anew, or held-out video would look too good.
    plans, inner = tuple(map(experiment.plan, recipes)), [Fold.within(f.train) for f in experiment.folds]
    folds = experiment.folds + inner
    keys = [fingerprint(_test, plans, snr, identities(fold.train), identities(fold.test)) for fold in folds]
    stages = [
        stage("fusions", key, partial(_test, plans, fold, snr), partial(reader_stages, plans, fold.train))
        for key, fold in zip(keys, folds, strict=True)
    ]
    tested = results(stages, experiment.jobs, "Fusing streams")

    outer = tested[: len(inner)]
    best = list(map(partial(_best_weight, experiment.states), inner, tested[len(inner) :]))
    name, modality = " + ".join(r.name for r in recipes), " + ".join(plan.modality for plan in plans)
    return Fusion(
        {w: experiment.score(name, modality, [fold[w] for fold in outer]) for w in WEIGHTS},
        experiment.score(name, modality, [fold[w] for fold, w in zip(outer, best, strict=True)]),
        Estimate(float(np.mean(best)), min(best), max(best)),
    )


def _best_weight(states: States, fold: Fold, tested: dict[float, Tested]) -> float:
    said = [spelt(clip.words, states) for clip in fold.test]
    credit = [sum(errors.credit for errors in map(count_errors, said, tested[w].read)) for w in WEIGHTS]
    return best_of(WEIGHTS, np.array(credit))


def _test(plans: tuple[Plan, ...], fold: Fold, snr: float | None) -> dict[float, Tested]:
    a, b = (item.result() for item in reader_stages(plans, fold.train))
    assert isinstance(a, LipReader) and isinstance(b, LipReader)
    streams = Streams(a.hmms, b.hmms, a.grammar, WEIGHTS, (a.penalty, b.penalty))
    views_a, views_b = (clip_views(r.features, r.modality, r.rate, snr) for r in (a, b))
    read, notes = [], list(dict.fromkeys(a.notes + b.notes))
    for clip in fold.test:
        try:
            if a.modality == "audio" and not clip.heard:
                alone = b.words(views_b(clip))
                read.append([alone if w < 1 else () for w in WEIGHTS])
                notes.append(f"{clip.utterance.name}: it has no sound, so it is read from the video alone")
                continue
            first, second = a.observe(views_a(clip)), b.observe(views_b(clip))
            # Sound and video may end a few frames apart.
            first = from_hmm_rate(first, HMM_RATE, len(second))
            read.append([found.words for found in streams.decode(first, second)])
        except RecordingError as error:
            read.append([()] * len(WEIGHTS))
            notes.append(f"{clip.utterance.name}: {error}, so its words count as deleted at every weight")
    columns = zip(WEIGHTS, zip(*read, strict=True), strict=True)
    return {
        w: Tested(list(words), (w > 0) * a.dimension + (w < 1) * b.dimension, notes) for w, words in columns
    }
