"""Adding the sound to a lip reader, when nobody says how noisy that sound is.

No one stream weight suits all sound: quiet speech wants nearly all of it, and loud noise none. So weights are
chosen at several levels of noise, and a clip takes the weight of the level that it resembles.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress, cycle
from math import ceil

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, reader_stage
from chavf_lib.experiments.folds import held_out
from chavf_lib.experiments.fusion import WEIGHTS
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import AUDIO, Recipe
from chavf_lib.experiments.scoring import best_of, count_errors
from chavf_lib.experiments.views import Views, clip_views
from chavf_lib.features import HMM_RATE, add_noise, from_hmm_rate, mfcc
from chavf_lib.hmm import Alignment, Streams
from chavf_lib.mouth import SAMPLE_RATE

SNRS = (-10, 0, 10, 20, None)  # decibels of white noise; None adds none
VOICE_SNR = 5  # decibels by which the speaker is louder than a voice in the background
MOST_HELD_OUT = 200  # clips that the weights are chosen on
MUTE = 31  # the c0 under which a frame holds no sound at all, but only the MFCCs' dither


@dataclass(frozen=True, eq=False)
class Hearing:
    """Audio HMMs, and their stream weight at each of some rising `contrasts`."""

    reader: LipReader
    contrasts: Sequence[float]
    weights: Sequence[float]

    def weight(self, cepstra: np.ndarray) -> float:
        return float(np.interp(contrast(cepstra), self.contrasts, self.weights))

    def read(self, lips: LipReader, views: Views, cepstra: np.ndarray) -> Alignment:
        """The likeliest words in both streams (Sui et al. Eq. 8)."""
        return _decode(self.reader, lips, views, cepstra, [self.weight(cepstra)])[0]


def contrast(cepstra: np.ndarray) -> float:
    """How far the loud frames of (T, 13) MFCCs stand above the quiet ones, in c0. Noise closes that gap."""
    loudness = cepstra[cepstra[:, 0] > MUTE, 0]
    return float(np.ptp(np.percentile(loudness, [10, 90]))) if len(loudness) else 0.0


def add_voice(sound: np.ndarray, other: np.ndarray, snr: float) -> np.ndarray:
    """The sound with another `snr` decibels under it, half a second late so that it overlaps the pauses."""
    other = np.roll(np.resize(other, len(sound)), SAMPLE_RATE // 2)
    return sound + other * (sound.std() / max(other.std(), 1e-9) / 10 ** (snr / 20))


def train_hearing(experiment: Experiment, recipe: Recipe, clips: Sequence[Clip]) -> Hearing:
    """Train audio HMMs on `clips`, and choose their weights beside `recipe` on a held-out fifth of them."""
    plans = experiment.plan(AUDIO), experiment.plan(recipe)
    key = fingerprint(_choose_weights, plans, identities(clips))
    [curve] = results([stage("weights", key, partial(_choose_weights, plans, clips))], 1, "Weighing sound")
    reader = experiment.train(AUDIO, clips)
    assert isinstance(reader, LipReader)
    return Hearing(reader, *curve)


def _choose_weights(plans: Sequence[Plan], clips: Sequence[Clip]) -> tuple[list[float], list[float]]:
    aside = np.array(held_out([clip.utterance for clip in clips]))
    kept = list(compress(clips, ~aside))
    held = [clip for clip in compress(clips, aside) if clip.heard]
    if not held or not any(clip.heard for clip in kept):
        raise ChavfError("too few clips have sound to choose its weight")
    ears, lips = (reader_stage(plan, kept).result() for plan in plans)
    assert isinstance(ears, LipReader) and isinstance(lips, LipReader)
    seen = clip_views(lips.features, lips.modality, lips.rate)
    held = held[:: ceil(len(held) / MOST_HELD_OUT)]
    credit, contrasts = np.zeros((len(SNRS) + 1, len(WEIGHTS))), []
    for clip, other in zip(held, cycle(clip for clip in reversed(kept) if clip.heard)):
        own, second = (one.utterance.recording.audio() for one in (clip, other))
        assert own is not None and second is not None
        sounds = [mfcc(own if snr is None else add_noise(own, snr)) for snr in SNRS]
        contrasts.append(list(map(contrast, sounds)))
        views = seen(clip)
        for row, sound in zip(credit, [*sounds, mfcc(add_voice(own, second, VOICE_SNR))], strict=True):
            with suppress(RecordingError):
                found = _decode(ears, lips, views, sound, WEIGHTS)
                row += [count_errors(clip.words, one.words).credit for one in found]
    # Another room, microphone or voice harms the sound without showing in its contrast. So a weight must also
    # suit the next noisier level and a voice in the background, and sound that is all noise gets none.
    weights = [0.0, *(float(best_of(WEIGHTS, total)) for total in credit[1:-1] + credit[:-2] + credit[-1])]
    return np.maximum.accumulate(np.median(contrasts, axis=0)).tolist(), weights


def _decode(
    ears: LipReader, lips: LipReader, views: Views, cepstra: np.ndarray, weights: Sequence[float]
) -> list[Alignment]:
    seen = lips.observe(views)
    heard = from_hmm_rate(cepstra, HMM_RATE, len(seen))  # they may end a few frames apart
    streams = Streams(ears.hmms, lips.hmms, lips.grammar, weights, (ears.penalty, lips.penalty))
    return streams.decode(ears.observe([feature(heard) for feature in ears.features]), seen)
