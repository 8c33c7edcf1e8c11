"""How much each component of a feature says about the HMM state (Sui et al. Eq. 3, Fig. 6)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median_low

import numpy as np
from scipy.special import stdtrit

from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.folds import SEED, independent_groups
from chavf_lib.experiments.labels import Labels, States, labels_stage
from chavf_lib.experiments.recipes import MODALITIES, Feature
from chavf_lib.experiments.scoring import Estimate
from chavf_lib.experiments.views import clip_views
from chavf_lib.reduction import MutualInfoSelector

GROUPS = 10


@dataclass(frozen=True, eq=False)
class Relevance:
    """Mutual information with the state, in bits. The first axis is gray, then depth if there is any.

    Attributes
    ----------
    bits : (streams, D) as the paper estimates it
    shuffled : (streams, D) the same with the labels shuffled, which is the estimator's bias
    jackknife : (groups, streams, D) `bits - shuffled` without each group of speakers or utterances in turn
    """

    bits: np.ndarray
    shuffled: np.ndarray
    jackknife: np.ndarray

    def estimate(self, statistic: Callable[[np.ndarray], float]) -> Estimate:
        """A function of the (streams, D) bits less their bias, with its 95% jackknife interval."""
        value, others = float(statistic(self.bits - self.shuffled)), list(map(statistic, self.jackknife))
        margin = float(stdtrit(len(others) - 1, 0.975) * np.sqrt((len(others) - 1) * np.var(others)))
        return Estimate(value, value - margin, value + margin)


def labelled_frames(experiment: Experiment, feature: Feature, modality: str) -> tuple[np.ndarray, np.ndarray]:
    """The (frames, D) feature and the (frames,) state labels of the first fold's training clips."""
    fold = experiment.folds[0]
    return _frames(feature, modality, fold.train, experiment.labels(fold))


def relevance(experiment: Experiment, feature: Feature) -> Relevance:
    """Measured on the first fold's training clips, by speakers, or by utterances if there is one speaker."""
    clips, states = experiment.folds[0].train, experiment.states
    groups = independent_groups([clip.utterance for clip in clips], GROUPS)
    code = fingerprint(_bits, feature, experiment.modality, identities(clips), states)
    stages = [
        stage(
            "relevance",
            fingerprint(code, left_out),
            partial(_bits, feature, experiment.modality, clips, states, [g != left_out for g in groups]),
            lambda: [labels_stage(clips, states)],
        )
        for left_out in [None, *sorted(set(groups))]
    ]
    whole, *parts = results(stages, experiment.jobs, "Measuring information")
    return Relevance(*whole, np.array([bits - shuffled for bits, shuffled in parts]))


def _frames(
    feature: Feature, modality: str, clips: Sequence[Clip], labels: Labels
) -> tuple[np.ndarray, np.ndarray]:
    rate = median_low(clip.rate for clip in clips)
    [frames], classes = labels.frames(list(map(clip_views([feature], modality, rate), clips)), rate)
    return frames, classes


def _bits(
    feature: Feature, modality: str, clips: Sequence[Clip], states: States, kept: list[bool]
) -> tuple[np.ndarray, np.ndarray]:
    labels = labels_stage(clips, states).result()
    labels = labels._replace(
        alignments=[a if k else None for a, k in zip(labels.alignments, kept, strict=True)]
    )
    frames, classes = _frames(feature, modality, clips, labels)
    bits, shuffled = (
        MutualInfoSelector("mmi").fit(frames, y).relevance_.reshape(len(MODALITIES[modality]), -1)
        for y in (classes, np.random.default_rng(SEED).permutation(classes))
    )
    return bits, shuffled
