"""Making a model bear compression and an unsteady frame rate, which a corpus lacks and users' files have.

Compression flattens small movements and adds flicker of its own, and blending frames flattens them again. So
a model also trains on a worn copy of each clip, and brings new clips to its rate by a curve, not by lines.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import av
import numpy as np
from scipy.interpolate import CubicSpline

from chavf_lib.experiments.clips import Clip
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.mouth import Mouth

QUALITY = 22  # H.264's rate factor. The crops then change as much as when whole frames get the usual 23.
DROPPED = 0.2  # share of the frames


@dataclass(frozen=True)
class Worn:
    """A clip's gray crops after some are dropped and the rest compressed, with its sound as it was."""

    clip: Clip
    camera = None

    def frames(self) -> list[tuple[float, np.ndarray]]:
        mouth = self.mouth()
        return list(zip(mouth.times, mouth.gray, strict=True))

    def mouth(self) -> Mouth:
        mouth = self.clip.mouth()
        # Seeded by the pictures, so that the same clip is worn in the same way wherever it is read.
        kept = np.random.default_rng(int(mouth.gray.sum())).random(len(mouth.times)) > DROPPED
        kept[[0, -1]] = True
        return Mouth(_compressed(mouth.gray[kept]), mouth.times[kept])

    def audio(self) -> np.ndarray | None:
        return self.clip.utterance.recording.audio()


def worn(clip: Clip) -> Clip:
    """The copy keeps the utterance's name, by which both are held out together."""
    utterance = replace(clip.utterance, recording=Worn(clip))
    return replace(clip, utterance=utterance, key=fingerprint(Worn, clip.key))


def steadied(mouth: Mouth, rate: float) -> Mouth:
    """`Mouth.at_rate` for gray crops, by a cubic spline through each pixel's values, within their range."""
    if (blended := mouth.at_rate(rate)) is mouth:
        return mouth
    curve = CubicSpline(mouth.times, mouth.gray)(np.minimum(blended.times, mouth.times[-1]))
    within = np.clip(curve, mouth.gray.min(axis=0), mouth.gray.max(axis=0))
    return replace(blended, gray=np.rint(within).astype(np.uint8))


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
