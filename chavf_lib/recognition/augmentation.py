"""Augmenting training clips with compression and dropped frames, which users' files have and corpora lack."""

from fractions import Fraction

import av
import numpy as np

from chavf_lib.mouth import Mouth

QUALITY = 22  # H.264's rate factor. The crops then change as much as when whole frames get the usual 23.
DROPPED = 0.2  # share of the frames


def augment(mouth: Mouth) -> Mouth:
    """Drop a fifth of a mouth's gray frames, and compress the rest."""
    # The pictures are the seed, so that the same clip gets the same copy wherever it is read.
    kept = np.random.default_rng(int(mouth.gray.sum())).random(len(mouth.times)) > DROPPED
    kept[[0, -1]] = True
    return Mouth(_compressed(mouth.gray[kept]), mouth.times[kept])


def _compressed(video: np.ndarray) -> np.ndarray:
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.height, encoder.width, encoder.pix_fmt = video.shape[1], video.shape[2], "yuv420p"
    encoder.framerate = Fraction(25)  # the rate factor goes by it
    # With its assembly code, x264 gives such small frames other pixels from one call to the next.
    encoder.options = {"crf": str(QUALITY), "preset": "veryfast", "x264-params": "asm=0"}
    encoder.thread_count = decoder.thread_count = 1
    frames = [av.VideoFrame.from_ndarray(image, format="gray") for image in video]
    packets = [packet for frame in [*frames, None] for packet in encoder.encode(frame)]
    return np.array(
        [f.to_ndarray(format="gray") for packet in [*packets, None] for f in decoder.decode(packet)]
    )
