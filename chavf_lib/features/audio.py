"""Audio features."""

import zlib

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, one_of
from chavf_lib.errors import ChavfError
from chavf_lib.features.dynamics import mean_normalise, with_deltas

_LOWEST = 1 / 256  # of the sample rate; below it pink noise is flat, or most of it would be inaudible


def mfcc(sound: ArrayLike, sample_rate: int = 16_000) -> np.ndarray:
    """(T, 13) float32 MFCCs, c0 first, of mono sound in [-1, 1]: 25 ms windows, 100 a second."""
    samples = finite_array("sound", sound, ("samples",))
    if len(samples) < 0.025 * sample_rate:
        raise ChavfError("sound must last at least 25 ms")
    options = knf.MfccOptions()
    options.use_energy = False
    options.frame_opts.samp_freq = sample_rate
    options.frame_opts.snip_edges = False
    # One 16-bit step of noise keeps digital silence from being an outlier. Kaldi's own is not seeded.
    options.frame_opts.dither = 0
    dither = np.random.default_rng(0).standard_normal(len(samples))
    computer = knf.OnlineMfcc(options)
    computer.accept_waveform(sample_rate, (samples * 32768.0 + dither).tolist())
    computer.input_finished()
    return np.array([computer.get_frame(t) for t in range(computer.num_frames_ready)], np.float32)


def dynamic_mfcc(cepstra: ArrayLike) -> np.ndarray:
    """(T, 39): MFCCs with their deltas and delta-deltas, less their means."""
    return mean_normalise(with_deltas(cepstra))


def add_noise(sound: ArrayLike, snr: float, seed: int | None = None, *, colour: str = "white") -> np.ndarray:
    """The sound with noise `snr` decibels under its mean power, silences included (Sui et al. 4.4).

    By default the sound itself is the seed, so that each utterance always gets its own noise.
    Noise of the `colour` "pink" has the same power in each octave from about 60 Hz up, like a fan's.

    Examples
    --------
    >>> sound = np.ones(16_000)
    >>> round(float(np.var(add_noise(sound, 20) - sound)), 3)
    0.01
    """
    samples = finite_array("sound", sound, ("samples",))
    level = np.sqrt(np.mean(np.square(samples, dtype=float)) / 10 ** (snr / 10))
    rng = np.random.default_rng(zlib.crc32(samples.tobytes()) if seed is None else seed)
    noise = rng.standard_normal(len(samples))
    if one_of("colour", colour, ("white", "pink")) == "pink":
        gain = np.maximum(np.fft.rfftfreq(len(noise)), _LOWEST) ** -0.5
        noise = np.fft.irfft(np.fft.rfft(noise) * gain / np.sqrt(np.mean(gain**2)), len(noise))
    return (samples + level * noise).astype(np.float32)
