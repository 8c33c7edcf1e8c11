"""A formant synthesiser: a buzz through three resonators, plus a hiss through a fourth."""

import math

import numpy as np
from numba import njit
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from chavf_lib.corpora.simulator.phones import STOPS, TARGETS
from chavf_lib.corpora.simulator.speaker import Speaker
from chavf_lib.corpora.simulator.track import RATE, Track, wander
from chavf_lib.mouth.clip import SAMPLE_RATE

STEP = 16  # samples between updates of the controls: 1 ms
BANDWIDTHS = (90.0, 120.0, 170.0)  # Hz, of the three formants
HISS_BANDWIDTH = 1200.0  # Hz
CLOSURE = 0.6  # share of a stop that passes before its burst
GLIDE, ONSET = 18, 4  # ms over which frequencies and amplitudes change
NOISE_FLOOR = 0.001  # RMS; a vowel has about 0.1


@njit(cache=True, nogil=True)
def _resonate(signal: np.ndarray, centres: np.ndarray, bandwidth: float) -> None:
    """Filter in place with two poles whose frequency follows `centres`, one value in Hz for each STEP."""
    radius = math.exp(-math.pi * bandwidth / SAMPLE_RATE)
    last = before = 0.0
    for step in range(len(centres)):
        feedback = 2 * radius * math.cos(2 * math.pi * centres[step] / SAMPLE_RATE)
        gain = 1 - feedback + radius**2
        for n in range(step * STEP, min((step + 1) * STEP, len(signal))):
            last, before = gain * signal[n] + feedback * last - radius**2 * before, last
            signal[n] = last


def _unit_level(signal: np.ndarray) -> np.ndarray:
    """Undo the resonators' changing gain, so that the phone table alone sets loudness."""
    return signal / np.sqrt(uniform_filter1d(signal**2, 40 * STEP))


def speak(track: Track, speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    """(samples,) float32 in [-1, 1] at `SAMPLE_RATE`, as long as the track."""
    samples = round(track.frames / RATE * SAMPLE_RATE)
    times = np.arange(0, samples, STEP) / SAMPLE_RATE
    frequencies, levels = np.empty((4, len(times))), np.empty((2, len(times)))
    for start, end, name in track.segments():
        target, first = TARGETS[name], np.searchsorted(times, start)
        frequencies[:, first:] = [[target.f1], [target.f2], [target.f3], [target.hiss_centre]]
        frequencies[:, first:] *= rng.lognormal(0, 0.03, (4, 1))
        levels[:, first:] = np.array([[target.voicing], [target.hiss]]) * rng.lognormal(0, 0.15)
        if name in STOPS:
            levels[1, first : np.searchsorted(times, start + CLOSURE * (end - start))] = 0
    frequencies = gaussian_filter1d(frequencies, GLIDE)
    voicing, frication = gaussian_filter1d(levels, ONSET).repeat(STEP, axis=1)[:, :samples]

    melody = np.linspace(1.1, 0.9, track.frames) + 0.08 * wander(rng, track.frames, 1, hertz=3)[:, 0]
    pitch = speaker.pitch * np.interp(times * RATE, np.arange(track.frames), melody)
    sawtooth = np.cumsum(pitch.repeat(STEP)[:samples] / SAMPLE_RATE) % 1 - 0.5
    buzz = sawtooth + rng.normal(0, 0.02, samples)
    for centres, bandwidth in zip(frequencies[:3], BANDWIDTHS, strict=True):
        _resonate(buzz, centres * speaker.formant_scale, bandwidth)
    hiss = rng.standard_normal(samples)
    _resonate(hiss, frequencies[3], HISS_BANDWIDTH)

    speech = rng.uniform(0.07, 0.13) * (voicing * _unit_level(buzz) + frication * _unit_level(hiss))
    return np.clip(speech + rng.normal(0, NOISE_FLOOR, samples), -1, 1).astype(np.float32)
