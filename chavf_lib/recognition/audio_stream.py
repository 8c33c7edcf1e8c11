"""The stream weight of the sound, when nobody says how noisy that sound is (lessons 11 and 12).

No one weight suits all sound: quiet speech wants nearly all of it, and loud noise none. So weights are chosen
at several levels of noise, and a clip takes the weight of the level that it resembles. Another voice, room or
microphone does not show in that level, but in how badly the sound matches the audio HMMs.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from math import ceil

import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.features import add_noise
from chavf_lib.hmm import Alignment, kernels
from chavf_lib.hmm.grammar import expand
from chavf_lib.mouth import SAMPLE_RATE
from chavf_lib.recognition.examples import ArrayExample, Example
from chavf_lib.recognition.fusion import WEIGHTS, MultiStream
from chavf_lib.recognition.reader import LipReader
from chavf_lib.recognition.validation import best_of
from chavf_lib.recognition.word_errors import count_errors

SNRS = (-10, 0, 10, 20, None)  # decibels of white noise; None adds none
VOICE_SNR = 5  # decibels by which the speaker is louder than a voice in the background
MOST_HELD_OUT = 200  # utterances that the weights are chosen on
MUTE = 31  # the c0 under which a frame holds no sound at all, but only the MFCCs' dither


@dataclass(frozen=True, eq=False)
class AudioStream:
    """Audio HMMs, and a rule that gives each utterance its stream weight.

    Attributes
    ----------
    reader : LipReader
        The audio HMMs.
    contrasts : list of float
        The `contrast` of each level of noise, from the noisiest.
    weights : list of float
        The weight at each level for sound whose `mismatch` is at least the second of `mismatches`.
    matched_weights : list of float
        The same for sound whose mismatch is at most the first. If empty, all sound gets `weights`.
    mismatches : list of float
        Those of clean sound, and of sound with a second voice in it.
    """

    reader: LipReader
    contrasts: Sequence[float]
    weights: Sequence[float]
    matched_weights: Sequence[float] = ()
    mismatches: Sequence[float] = ()

    def weight(self, cepstra: np.ndarray) -> float:
        """Give the stream weight that an utterance's (T, 13) MFCCs deserve, judged from them alone."""
        at_contrast = partial(np.interp, contrast(cepstra), self.contrasts)
        if not self.matched_weights:
            return float(at_contrast(self.weights))
        ends = at_contrast(self.matched_weights), at_contrast(self.weights)
        return float(np.interp(mismatch(self.reader, cepstra), self.mismatches, ends))

    def decode(self, lips: LipReader, example: Example) -> tuple[Alignment, float]:
        """Find the likeliest words in the sound and the lips together, and give the weight that was used."""
        weight = self.weight(example.frames("audio"))
        [found] = MultiStream(self.reader, lips, [weight]).decode(
            self.reader.track(example), lips.track(example)
        )
        return found, weight


def contrast(cepstra: np.ndarray) -> float:
    """Measure how far the loud frames of (T, 13) MFCCs stand above the quiet ones in c0. Noise lessens it."""
    loudness = cepstra[cepstra[:, 0] > MUTE, 0]
    return float(np.ptp(np.percentile(loudness, [10, 90]))) if len(loudness) else 0.0


def mismatch(reader: LipReader, cepstra: np.ndarray) -> float:
    """Measure by how many nats a frame the best sentence falls short of taking each frame's best state."""
    recogniser = reader.hmm_recogniser()
    graph = expand(recogniser.hmms_, reader.grammar_)
    track = reader.front_end_.cascade.transform([feature(cepstra) for feature in reader.front_end_.features])
    scores = recogniser.hmms_.scores(track, graph.states)
    best = kernels.forward(graph.network, scores, True)[0]
    return float(scores.max(axis=1).mean() - best / len(scores))


def add_voice(sound: np.ndarray, other: np.ndarray, snr: float) -> np.ndarray:
    """Mix in another sound `snr` decibels softer, half a second late so that it overlaps the pauses."""
    other = np.roll(np.resize(other, len(sound)), SAMPLE_RATE // 2)
    return sound + other * (sound.std() / max(other.std(), 1e-9) / 10 ** (snr / 20))


def choose_weights(
    audio: LipReader, lips: LipReader, held: Sequence[Example], others: Sequence[Example]
) -> list[list[float]]:
    """Find an `AudioStream`'s curves on `held` utterances, which neither reader was trained on.

    `others` lend their voices to the background. All must have sound.
    """
    streams, credit, contrasts, mismatches = (
        MultiStream(audio, lips),
        np.zeros((len(SNRS) + 1, len(WEIGHTS))),
        [],
        [],
    )
    for example, other in zip(held[:: ceil(len(held) / MOST_HELD_OUT)], cycle(reversed(others))):
        own, second = example.sound(), other.sound()
        assert own is not None and second is not None
        sounds = [
            *(own if snr is None else add_noise(own, snr) for snr in SNRS),
            add_voice(own, second, VOICE_SNR),
        ]
        versions = list(map(partial(ArrayExample, example.mouth(), example.rate), sounds))
        cepstra = [version.frames("audio") for version in versions]
        contrasts.append(list(map(contrast, cepstra[:-1])))
        mismatches.append([mismatch(audio, one) for one in cepstra[-2:]])
        seen = lips.track(example)
        for row, version in zip(credit, versions, strict=True):
            with suppress(RecordingError):
                found = streams.decode(audio.track(version), seen)
                row += [count_errors(example.words, one.words).credit for one in found]
    # The weight for mismatched sound must also suit the next noisier level, and a second voice.
    weights, matched = (
        [0.0, *(float(best_of(WEIGHTS, total)) for total in credit[1:-1] + more)]  # pure noise gets none
        for more in (credit[:-2] + credit[-1], 0)
    )
    # Too much weight costs far more than too little, so nearly all second voices must count as mismatched.
    clean, disturbed = map(np.percentile, np.transpose(mismatches), (50, 5))
    rising = np.maximum.accumulate(np.median(contrasts, axis=0)).tolist()
    return [rising, weights, *([matched, [clean, disturbed]] if clean < disturbed else [])]
