"""How much each component of a feature says about the HMM state (Sui et al. Eq. 3, Fig. 6)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.special import stdtrit

from chavf_lib.cache import Stage, results
from chavf_lib.experiments.clips import CODE
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.scoring import Estimate
from chavf_lib.experiments.stages import Fit, labels_stage
from chavf_lib.recognition import Branch, Recipe
from chavf_lib.recognition.examples import Feature
from chavf_lib.recognition.front_end import MODALITIES
from chavf_lib.recognition.validation import SEED, independent_folds
from chavf_lib.reduction import MutualInfoSelector

GROUPS = 10


@dataclass(frozen=True, eq=False)
class Relevance:
    """Mutual information with the HMM state, in bits. The first axis is gray, then depth if there is any.

    Parameters
    ----------
    bits : (streams, D) array
        As the paper estimates it.
    shuffled : (streams, D) array
        The same with the labels shuffled, which is the estimator's bias.
    jackknife : (groups, streams, D) array
        `bits - shuffled`, without each group of speakers or utterances in turn.
    """

    bits: np.ndarray
    shuffled: np.ndarray
    jackknife: np.ndarray

    def estimate(self, statistic: Callable[[np.ndarray], float]) -> Estimate:
        """Apply a function to the (streams, D) bits less their bias, and give its 95% jackknife interval."""
        value, others = statistic(self.bits - self.shuffled), list(map(statistic, self.jackknife))
        margin = float(stdtrit(len(others) - 1, 0.975) * np.sqrt((len(others) - 1) * np.var(others)))
        if isinstance(value, int | np.integer):  # a count that no group moves may still be off by one
            margin = max(margin, 1)
        return Estimate(float(value), float(value - margin), float(value + margin))


def labelled_frames(experiment: Experiment, feature: Feature, modality: str) -> tuple[np.ndarray, np.ndarray]:
    """Give a feature's values and the HMM state in every frame of the first fold's training clips.

    Parameters
    ----------
    experiment : Experiment
    feature : callable
        From (T, H, W) crops to (T, D) values.
    modality : {"gray", "depth", "both"}

    Returns
    -------
    (frames, D) array, and (frames,) array

    Examples
    --------
    >>> frames, states = labelled_frames(open_experiment("grid"), dynamic_dct, "gray")  # doctest: +SKIP
    """
    experiment.labels(experiment.folds[0])
    return _frames(fit := _fit(experiment, feature, modality), [True] * len(fit.clips))


def relevance(experiment: Experiment, feature: Feature) -> Relevance:
    """Measure what each component of a feature says about the HMM state (Sui et al. Eq. 3, lesson 04).

    Parameters
    ----------
    experiment : Experiment
        Only the training clips of its first fold are used.
    feature : callable
        From (T, H, W) crops to (T, D) values.

    Examples
    --------
    >>> relevance(open_experiment("grid"), dynamic_dct).estimate(np.mean)  # doctest: +SKIP
    """
    fit = _fit(experiment, feature, experiment.modality)
    groups, labels = independent_folds(fit.clips, GROUPS), labels_stage(fit.clips, fit.states)
    stages = [
        Stage("relevance", _bits, (fit, [group != left_out for group in groups]), CODE, lambda: [labels])
        for left_out in [None, *sorted(set(groups))]
    ]
    whole, *parts = results(stages, experiment.jobs, "Measuring information")
    return Relevance(*whole, np.array([bits - shuffled for bits, shuffled in parts]))


def _fit(experiment: Experiment, feature: Feature, modality: str) -> Fit:
    recipe = experiment.settled(Recipe("the feature", [Branch(feature)], modality=modality))
    return experiment.fits([recipe], [experiment.folds[0].train])[0][0]


def _frames(fit: Fit, kept: list[bool]) -> tuple[np.ndarray, np.ndarray]:
    labels, front_end = (
        labels_stage(fit.clips, fit.states).result(),
        fit.recipe.front_end(fit.rate, fit.modality),
    )
    clips = list(compress(fit.clips, kept))
    return labels.of(kept).frames(clips, lambda clip: front_end.extract(clip)[0], front_end.rate)


def _bits(fit: Fit, kept: list[bool]) -> tuple[np.ndarray, np.ndarray]:
    frames, classes = _frames(fit, kept)
    bits, shuffled = (
        MutualInfoSelector("mmi").fit(frames, y).relevance_.reshape(len(MODALITIES[fit.modality]), -1)
        for y in (classes, np.random.default_rng(SEED).permutation(classes))
    )
    return bits, shuffled
