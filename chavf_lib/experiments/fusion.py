"""Testing two recipes as the streams of one HMM (Sui et al. Eq. 8): at fixed weights, and at chosen ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chavf_lib.cache import Stage, results
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.clips import CODE, Clip, Noise
from chavf_lib.experiments.experiment import Experiment, Tested
from chavf_lib.experiments.folds import Fold
from chavf_lib.experiments.result import Missing, Result
from chavf_lib.experiments.scoring import Estimate
from chavf_lib.experiments.stages import Fit, audio_stream_stage, reader_stages
from chavf_lib.recognition import AUDIO, Recipe, count_errors
from chavf_lib.recognition.fusion import WEIGHTS, MultiStream
from chavf_lib.recognition.labels import spelt
from chavf_lib.recognition.recipes import named_recipe
from chavf_lib.recognition.validation import best_of


@dataclass(frozen=True)
class Fusion:
    """The results of two streams together.

    Parameters
    ----------
    at : dict
        The result at each of `WEIGHTS`: 1 is the first stream alone, and 0 the second.
    chosen : Result
        The result when each fold takes the weight that was best on held-out training clips.
    weight : Estimate
        The mean of those weights, with the least and the most.
    """

    at: dict[float, Result | Missing]
    chosen: Result | Missing
    weight: Estimate | Missing


@dataclass(frozen=True)
class AdaptiveFusion:
    """The results of sound and lips together in one noise, when each utterance sets its own weight.

    Parameters
    ----------
    own : Result
        With the weight that each utterance's sound suggests.
    best, best_weight : Result and float
        At the fixed weight that did best on these very test clips, which no user could know.
    weights : array
        The weight of each utterance that has sound.
    """

    own: Result
    best: Result
    best_weight: float
    weights: np.ndarray


def fuse(
    experiment: Experiment, first: Recipe | str, second: Recipe | str, snr: float | None = None
) -> Fusion:
    """Train two recipes apart, on clean data, and test them as the streams of one HMM (lessons 07 and 09).

    Parameters
    ----------
    experiment : Experiment
    first, second : Recipe or str
        Both must have HMMs of words or of monophones. Sound can only be the first.
    snr : float, optional
        The sound of each test clip gets white noise at so many decibels.

    Examples
    --------
    >>> fusion = fuse(open_experiment("grid"), "audio", "chavf", snr=10)  # doctest: +SKIP
    >>> fusion.chosen.gain_over(fusion.at[1])  # what the lips add to the sound  # doctest: +SKIP
    """
    if missing := _check_streams(experiment, first, second):
        return Fusion(dict.fromkeys(WEIGHTS, missing), missing, missing)
    # An inner fold's cascade is fitted anew, or held-out video would look too good.
    inner = [Fold.within(fold.train, experiment.development) for fold in experiment.folds]
    recipes, folds = [experiment.settled(first), experiment.settled(second)], experiment.folds + inner
    tests = [[clip.in_noise(Noise(snr)) for clip in fold.test] for fold in folds]
    fits = experiment.fits(recipes, [fold.train for fold in folds], tests)
    stages = [_test_stage(a, b, test) for a, b, test in zip(*fits, tests, strict=True)]
    tested = [columns for columns, _ in results(stages, experiment.jobs, "Fusing streams")]

    outer, best = tested[: len(inner)], []
    for fold, columns in zip(inner, tested[len(inner) :], strict=True):
        references = [spelt(clip.words, experiment.states) for clip in fold.test]
        credit = [sum(e.credit for e in map(count_errors, references, one.hypotheses)) for one in columns]
        best.append(best_of(WEIGHTS, np.array(credit)))
    return Fusion(
        dict(zip(WEIGHTS, _scored(experiment, recipes, outer), strict=True)),
        _scored(experiment, recipes, [[fold[WEIGHTS.index(w)]] for fold, w in zip(outer, best, strict=True)])[
            0
        ],
        Estimate(float(np.mean(best)), min(best), max(best)),
    )


def listen(
    experiment: Experiment, recipe: Recipe | str, noises: Sequence[Noise]
) -> dict[Noise, AdaptiveFusion] | Missing:
    """Join audio HMMs to a recipe as `chavf transcribe --audio` does, and test them in noise (lesson 11).

    Parameters
    ----------
    experiment : Experiment
    recipe : Recipe or str
        It must have HMMs.
    noises : list of Noise

    Examples
    --------
    >>> found = listen(open_experiment("grid"), "chavf", [Noise(10, "pink")])  # doctest: +SKIP
    >>> found[Noise(10, "pink")].own.accuracy  # doctest: +SKIP
    """
    if missing := _check_streams(experiment, AUDIO, recipe):
        return missing
    recipes, folds = [experiment.settled(AUDIO), experiment.settled(recipe)], experiment.folds
    tests = [[clip.in_noise(noise) for clip in fold.test] for noise in noises for fold in folds]
    audio, lips = (
        row * len(noises) for row in experiment.fits(recipes, [fold.train for fold in folds], tests)
    )
    stages = [_test_stage(a, b, test, adaptive=True) for a, b, test in zip(audio, lips, tests, strict=True)]
    done, found = iter(results(stages, experiment.jobs, "Fusing streams")), {}
    for noise in noises:
        tested, weights = zip(*(next(done) for _ in folds), strict=True)
        *fixed, own = _scored(experiment, recipes, tested)
        best = int(np.argmax([result.errors.credit for result in fixed]))
        found[noise] = AdaptiveFusion(own, fixed[best], WEIGHTS[best], np.concatenate(weights))
    return found


def _check_streams(experiment: Experiment, first: Recipe | str, second: Recipe | str) -> Missing | None:
    for recipe in map(named_recipe, (first, second)):
        recogniser = recipe.new_recogniser()
        if not recogniser.has_hmms(experiment.corpus.grammar) or getattr(recogniser, "triphones", False):
            raise ChavfError(f"{recipe.name} cannot be a stream: that takes HMMs of words or monophones")
    if "audio" in named_recipe(second).streams(experiment.modality):
        raise ChavfError("audio must be the first stream")
    return experiment.lacks(first) or experiment.lacks(second)


def _scored(
    experiment: Experiment, recipes: Sequence[Recipe], folds: Sequence[Sequence[Tested]]
) -> list[Result]:
    """Turn each fold's outcome at each weight into a result for each weight."""
    name, modality = " + ".join(r.name for r in recipes), " + ".join(str(r.modality) for r in recipes)
    return [experiment.score(name, modality, column) for column in zip(*folds, strict=True)]


def _test_stage(
    first: Fit, second: Fit, clips: Sequence[Clip], adaptive: bool = False
) -> Stage[tuple[list[Tested], list[float]]]:
    def needs() -> list[Stage[Any]]:
        return [*reader_stages(first, second), *([audio_stream_stage(first, second)] if adaptive else [])]

    return Stage("fusions", _test, (first, second, clips, adaptive), CODE, needs)


def _test(first: Fit, second: Fit, clips: Sequence[Clip], adaptive: bool) -> tuple[list[Tested], list[float]]:
    """Recognise the clips at each of `WEIGHTS`, and if `adaptive` at their own weights, which it gives."""
    a, b = first.reader(), second.reader()
    streams, audio = MultiStream(a, b), audio_stream_stage(first, second).result() if adaptive else None
    weights, rows, own = [*WEIGHTS, *[0.5] * adaptive], [], []
    notes = list(dict.fromkeys(a.notes_ + a.warnings_ + b.notes_ + b.warnings_))
    for clip in clips:
        try:
            if a.front_end_.needs_sound and not clip.has_sound:
                alone = b.recogniser_.recognise(b.track(clip))
                rows.append([alone if weight < 1 else () for weight in weights])
                notes.append(f"{clip.name}: it has no sound, so it is read from the video alone")
                continue
            found = streams.decode(*(tracks := (a.track(clip), b.track(clip))))
            if audio:
                own.append(audio.weight(clip.frames("audio")))
                found += MultiStream(a, b, own[-1:]).decode(*tracks)
            rows.append([one.words for one in found])
        except RecordingError as error:
            rows.append([()] * len(weights))
            notes.append(f"{clip.name}: {error}, so its words count as deleted at every weight")
    sizes = [(w > 0) * a.recogniser_.dimension_ + (w < 1) * b.recogniser_.dimension_ for w in weights]
    return [
        Tested(list(one), size, notes) for one, size in zip(zip(*rows, strict=True), sizes, strict=True)
    ], own
