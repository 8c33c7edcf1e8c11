"""Audio features."""

import zlib

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, one_of
from chavf_lib.errors import ChavfError
from chavf_lib.features.dynamics import mean_normalise, with_deltas

# Pink noise is flat below this share of the sample rate, or most of its power would be inaudible.
_PINK_CUTOFF = 1 / 256


def mfcc(sound: ArrayLike, sample_rate: int = 16_000) -> np.ndarray:
    """Compute 13 mel-frequency cepstral coefficients for each 10 ms of sound (Sui et al. 4.4, lesson 09).

    Parameters
    ----------
    sound : array_like, shape (samples,)
        Mono sound from -1 to 1. It must fill one window of 25 ms.
    sample_rate : int
        Samples a second.

    Returns
    -------
    ndarray of float32, shape (T, 13)
        100 frames a second, with c0 first.

    Examples
    --------
    >>> mfcc(np.zeros(1600)).shape
    (10, 13)
    """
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
    """Append deltas and delta-deltas to MFCCs, and subtract the utterance's mean (Sui et al. 4.4).

    Parameters
    ----------
    cepstra : array_like, shape (T, 13)
        The output of `mfcc`.

    Returns
    -------
    ndarray of float32, shape (T, 39)

    Examples
    --------
    >>> dynamic_mfcc(np.ones((10, 13))).shape
    (10, 39)
    """
    return mean_normalise(with_deltas(cepstra))


def add_noise(sound: ArrayLike, snr: float, seed: int | None = None, *, colour: str = "white") -> np.ndarray:
    """Add Gaussian noise to sound at a given signal-to-noise ratio (Sui et al. 4.4, lesson 09).

    Parameters
    ----------
    sound : array_like, shape (samples,)
        Mono sound from -1 to 1.
    snr : float
        Decibels by which the sound's mean power, silences included, exceeds that of the noise.
    seed : int, optional
        By default the sound itself is the seed, so that each utterance always gets its own noise.
    colour : {"white", "pink"}
        Pink noise has the same power in each octave, from about 60 Hz up in sound at 16 kHz.

    Returns
    -------
    ndarray of float32, shape (samples,)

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
        gain = np.maximum(np.fft.rfftfreq(len(noise)), _PINK_CUTOFF) ** -0.5
        noise = np.fft.irfft(np.fft.rfft(noise) * gain / np.sqrt(np.mean(gain**2)), len(noise))
    return (samples + level * noise).astype(np.float32)
