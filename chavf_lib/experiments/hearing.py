"""Adding the sound to a lip reader, when nobody says how noisy that sound is.

No one stream weight suits all sound: quiet speech wants nearly all of it, and loud noise none. So weights are
chosen at several levels of noise, and a clip takes the weight of the level that it resembles. Another
voice, room or microphone does not show in that, but in how badly the sound fits the grammar.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import Stage, compute, results, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.experiment import Experiment, Fold
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, reader_stage, reader_stages
from chavf_lib.experiments.fusion import WEIGHTS
from chavf_lib.experiments.kernel_reader import RenamingReader, renamed
from chavf_lib.experiments.reader import LipReader, Reader
from chavf_lib.experiments.recipes import AUDIO, Recipe
from chavf_lib.experiments.scoring import best_of, count_errors
from chavf_lib.experiments.views import Views, clip_views
from chavf_lib.features import HMM_RATE, add_noise, from_hmm_rate, mfcc
from chavf_lib.hmm import Alignment, Segment, Streams, kernels
from chavf_lib.hmm.decoding import compare
from chavf_lib.hmm.grammar import expand
from chavf_lib.mouth import SAMPLE_RATE

SNRS = (-10, 0, 10, 20, None)  # decibels of white noise; None adds none
VOICE_SNR = 5  # decibels by which the speaker is louder than a voice in the background
MOST_HELD_OUT = 200  # clips that the weights are chosen on
KERNEL_NATS = 500  # what a kernel classifier's score of 1 is worth beside the log-likelihood of an HMM
MARGIN = 1  # frames each side of a word, so that a longer rival fits
MUTE = 31  # the c0 under which a frame holds no sound at all, but only the MFCCs' dither


@dataclass(frozen=True, eq=False)
class Hearing:
    """Audio HMMs, and their stream weights at each of some rising `contrasts`.

    The wary `weights` are for sound whose `misfit` is at least the second of `misfits`, and the `trusting`
    ones for sound whose misfit is at most the first. Without those, all sound gets the wary ones.
    """

    reader: LipReader
    contrasts: Sequence[float]
    weights: Sequence[float]
    trusting: Sequence[float] = ()
    misfits: Sequence[float] = ()

    def weight(self, cepstra: np.ndarray) -> float:
        """The weight that an utterance's (T, 13) MFCCs deserve, judged from them alone."""
        at_contrast = partial(np.interp, contrast(cepstra), self.contrasts)
        if not self.trusting:
            return float(at_contrast(self.weights))
        ends = at_contrast(self.trusting), at_contrast(self.weights)
        return float(np.interp(misfit(self.reader, cepstra), self.misfits, ends))

    def read(self, lips: LipReader, views: Views, cepstra: np.ndarray) -> Alignment:
        """The likeliest words in both streams (Sui et al. Eq. 8)."""
        return read_together(self.reader, lips, views, cepstra, [self.weight(cepstra)])[0]


def contrast(cepstra: np.ndarray) -> float:
    """How far the loud frames of (T, 13) MFCCs stand above the quiet ones, in c0. Noise closes that gap."""
    loudness = cepstra[cepstra[:, 0] > MUTE, 0]
    return float(np.ptp(np.percentile(loudness, [10, 90]))) if len(loudness) else 0.0


def misfit(ears: LipReader, cepstra: np.ndarray) -> float:
    """Nats a frame by which the best sentence falls short of taking each frame's best state."""
    graph = expand(ears.hmms, ears.grammar)
    scores = ears.hmms.scores(_observe(ears, cepstra), graph.states)
    best = kernels.forward(graph.network, scores, True)[0]
    return float(scores.max(axis=1).mean() - best / len(scores))


def add_voice(sound: np.ndarray, other: np.ndarray, snr: float) -> np.ndarray:
    """The sound with another `snr` decibels under it, half a second late so that it overlaps the pauses."""
    other = np.roll(np.resize(other, len(sound)), SAMPLE_RATE // 2)
    return sound + other * (sound.std() / max(other.std(), 1e-9) / 10 ** (snr / 20))


def train_hearing(experiment: Experiment, recipe: Recipe, clips: Sequence[Clip]) -> Hearing:
    """Train audio HMMs on `clips`, and choose their weights beside `recipe` on a held-out fifth of them."""
    stages = hearing_stages((experiment.plan(AUDIO), experiment.plan(recipe)), clips)
    with suppress(ChavfError):  # a fault of the sound comes again below, and one of a worker does not
        compute(stages, experiment.jobs, "Training")
    return results(stages[:1], 1, "Weighing sound")[0]


def hearing_stages(plans: tuple[Plan, Plan], clips: Sequence[Clip]) -> list[Stage[Any]]:
    """The `Hearing` and the reader of the lips, from the plans of the sound and of the lips."""
    key = fingerprint(_train, plans, identities(clips))
    hearing = stage("weights", key, partial(_train, plans, clips), partial(_readers, plans, clips))
    return [hearing, reader_stage(plans[1], clips)]


def _readers(plans: tuple[Plan, Plan], clips: Sequence[Clip]) -> list[Stage[Reader]]:
    return [*reader_stages(plans, _divided(clips).train), reader_stage(plans[0], clips)]


def _divided(clips: Sequence[Clip]) -> Fold:
    kept, aside = Fold.within(clips)
    held = [clip for clip in aside if clip.heard]
    if not held or not any(clip.heard for clip in kept):
        raise ChavfError("too few clips have sound to choose its weight")
    return Fold(kept, held)


def _train(plans: tuple[Plan, Plan], clips: Sequence[Clip]) -> Hearing:
    curve, reader = _choose_weights(plans, clips), reader_stage(plans[0], clips).result()
    assert isinstance(reader, LipReader)
    return Hearing(reader, *curve)


def _choose_weights(plans: Sequence[Plan], clips: Sequence[Clip]) -> list[list[float]]:
    kept, held = _divided(clips)
    ears, lips = (reader_stage(plan, kept).result() for plan in plans)
    assert isinstance(ears, LipReader) and isinstance(lips, LipReader)
    seen = clip_views(lips.features, lips.modality, lips.rate)
    held = held[:: ceil(len(held) / MOST_HELD_OUT)]
    credit, contrasts, misfits = np.zeros((len(SNRS) + 1, len(WEIGHTS))), [], []
    for clip, other in zip(held, cycle(clip for clip in reversed(kept) if clip.heard)):
        own, second = (one.utterance.recording.audio() for one in (clip, other))
        assert own is not None and second is not None
        sounds = [mfcc(own if snr is None else add_noise(own, snr)) for snr in SNRS]
        contrasts.append(list(map(contrast, sounds)))
        views, with_voice = seen(clip), mfcc(add_voice(own, second, VOICE_SNR))
        misfits.append([misfit(ears, sounds[-1]), misfit(ears, with_voice)])
        for row, sound in zip(credit, [*sounds, with_voice], strict=True):
            with suppress(RecordingError):
                found = read_together(ears, lips, views, sound, WEIGHTS)
                row += [count_errors(clip.words, one.words).credit for one in found]
    # A wary weight must also suit the next noisier level, and a second voice. Pure noise gets none.
    wary, trusting = (
        [0.0, *(float(best_of(WEIGHTS, total)) for total in credit[1:-1] + more)]
        for more in (credit[:-2] + credit[-1], 0)
    )
    # Too much trust costs far more than too little, so nearly all sound with a second voice must get none.
    clean, disturbed = map(np.percentile, np.transpose(misfits), (50, 5))
    rising = np.maximum.accumulate(np.median(contrasts, axis=0)).tolist()
    return [rising, wary, *([trusting, [clean, disturbed]] if clean < disturbed else [])]


def _observe(ears: LipReader, cepstra: np.ndarray) -> np.ndarray:
    return ears.observe([feature(cepstra) for feature in ears.features])


def read_together(
    ears: LipReader, lips: LipReader, views: Views, cepstra: np.ndarray, weights: Sequence[float]
) -> list[Alignment]:
    """The likeliest words at each weight of the sound."""
    seen = lips.observe(views)
    heard = from_hmm_rate(cepstra, HMM_RATE, len(seen))  # they may end a few frames apart
    streams = Streams(ears.hmms, lips.hmms, lips.grammar, weights, (ears.penalty, lips.penalty))
    heard = _observe(ears, heard)
    found = streams.decode(heard, seen)
    if not isinstance(lips, RenamingReader):
        return found
    by_lips = lips.rivals(views)

    @cache
    def by_ears(segment: Segment) -> Mapping[str, float]:
        stretch = heard[max(segment.start - MARGIN, 0) : segment.end + MARGIN]
        return compare(ears.hmms, stretch, list(by_lips(segment)))

    def by_both(weight: float, segment: Segment) -> Mapping[str, float]:
        if len(rivals := by_lips(segment)) == 1:
            return rivals
        sound = by_ears(segment)
        return {word: weight * sound[word] + (1 - weight) * KERNEL_NATS * rivals[word] for word in rivals}

    return [renamed(one, partial(by_both, weight)) for one, weight in zip(found, weights, strict=True)]
