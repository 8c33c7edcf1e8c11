"""Testing the audio weight that each utterance sets for itself, against every fixed one (lesson 11)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.clips import identities
from chavf_lib.experiments.experiment import Experiment, Fold, Tested
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan
from chavf_lib.experiments.fusion import WEIGHTS
from chavf_lib.experiments.hearing import hearing_stages, read_together
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import AUDIO, Recipe
from chavf_lib.experiments.result import Missing, Result
from chavf_lib.experiments.views import clip_views
from chavf_lib.features import add_noise, mfcc


class Noise(NamedTuple):
    """As `add_noise` takes it. An `snr` of None adds none."""

    snr: float | None
    colour: str = "white"


@dataclass(frozen=True)
class Listening:
    """The results in one noise.

    Attributes
    ----------
    own : when each utterance gets the weight that its sound suggests
    best : at `best_weight`, the fixed weight that did best on these very test clips, which no user could know
    weights : the weight of each utterance
    """

    own: Result
    best: Result
    best_weight: float
    weights: np.ndarray


def listen(
    experiment: Experiment, recipe: Recipe | str, noises: Sequence[Noise]
) -> dict[Noise, Listening] | Missing:
    """Join audio HMMs to a recipe, as `chavf transcribe --audio` does, and test them in each noise."""
    if missing := experiment.lacks(AUDIO) or experiment.lacks(recipe):
        return missing
    plans, folds = (experiment.plan(AUDIO), experiment.plan(recipe)), experiment.folds
    if not plans[1].has_hmms:
        raise ChavfError(f"{plans[1].recipe.name} has no HMMs here, so sound cannot be joined to it")
    codes = [fingerprint(_test, plans, identities(fold.train), identities(fold.test)) for fold in folds]
    stages = [
        stage(
            "fusions",
            fingerprint(code, noise),
            partial(_test, plans, fold, noise),
            partial(hearing_stages, plans, fold.train),
        )
        for noise in noises
        for code, fold in zip(codes, folds, strict=True)
    ]
    done, heard = iter(results(stages, experiment.jobs, "Listening")), {}
    for noise in noises:
        tested, weights = zip(*(next(done) for _ in folds), strict=True)
        own, *fixed = (
            experiment.score(f"audio + {plans[1].recipe.name}", f"audio + {plans[1].modality}", column)
            for column in zip(*tested, strict=True)
        )
        best = int(np.argmax([result.errors.credit for result in fixed]))
        heard[noise] = Listening(own, fixed[best], WEIGHTS[best], np.concatenate(weights))
    return heard


def _test(plans: tuple[Plan, Plan], fold: Fold, noise: Noise) -> tuple[list[Tested], list[float]]:
    """What was read at each clip's own weight, then at each of `WEIGHTS`; and those own weights."""
    hearing, lips = (item.result() for item in hearing_stages(plans, fold.train))
    assert isinstance(lips, LipReader)
    seen, read, weights = clip_views(lips.features, lips.modality, lips.rate), [], []
    for clip in fold.test:
        try:
            if (sound := clip.utterance.recording.audio() if clip.heard else None) is None:
                read.append([lips.words(seen(clip))] * (1 + len(WEIGHTS)))
                continue
            cepstra = mfcc(sound if noise.snr is None else add_noise(sound, noise.snr, colour=noise.colour))
            weights.append(hearing.weight(cepstra))
            found = read_together(hearing.reader, lips, seen(clip), cepstra, [weights[-1], *WEIGHTS])
            read.append([one.words for one in found])
        except RecordingError:
            read.append([()] * (1 + len(WEIGHTS)))
    size = hearing.reader.dimension + lips.dimension
    return [Tested(list(words), size, []) for words in zip(*read, strict=True)], weights
