"""Audio features."""

import kaldi_native_fbank as knf
import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array
from chavf_lib.errors import ChavfError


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
