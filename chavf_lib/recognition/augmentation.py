"""Augmenting training clips with the faults of light and file that users' clips have and corpora lack."""

from fractions import Fraction

import av
import numpy as np

from chavf_lib.mouth import Mouth

QUALITY = 22  # H.264's rate factor. The crops then change as much as when whole frames get the usual 23.
DROPPED = 0.2  # share of the frames
EXPOSURE = (0.6, 1.1)  # the least and the most factor on the brightness
SIDE_LIGHT = 0.35  # the most by which a side of the crop is brighter than its middle, as a share


def augment(mouth: Mouth) -> Mouth:
    """Make a copy of a mouth that is lit from a side, may be mirrored, lacks frames and is compressed."""
    # The pictures are the seed, so that the same clip gets the same copy wherever it is read.
    rng = np.random.default_rng(int(mouth.gray.sum()))
    kept = rng.random(len(mouth.times)) > DROPPED
    kept[[0, -1]] = True
    ramp = 1 + rng.uniform(-SIDE_LIGHT, SIDE_LIGHT) * np.linspace(-1, 1, mouth.gray.shape[2])
    lit = np.clip(np.rint(mouth.gray[kept] * ramp * rng.uniform(*EXPOSURE)), 0, 255).astype(np.uint8)
    return Mouth(_compressed(lit[:, :, ::-1].copy() if rng.random() < 0.5 else lit), mouth.times[kept])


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
