"""The mouth of one utterance, as the features see it."""

from dataclasses import dataclass, replace

import numpy as np

CROP_SIZE = 50
SAMPLE_RATE = 16_000  # of the sound that goes with a mouth


@dataclass(frozen=True, eq=False)
class Mouth:
    """Mouth crops with their time stamps.

    Attributes
    ----------
    gray : (T, H, W) uint8
    times : (T,) increasing seconds from the first frame
    depth : (T, H, W) float32 millimetres without holes, pixel for pixel with `gray`; or None
    notes : what was wrong with the recording, though it could be used
    """

    gray: np.ndarray
    times: np.ndarray
    depth: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    @property
    def rate(self) -> float:
        """Frames a second, counting those that were dropped."""
        steps = np.diff(self.times)
        usual = np.quantile(steps, 0.5, method="lower")
        return round(float(np.maximum(np.rint(steps / usual), 1).sum() / steps.sum()), 2)

    def at_rate(self, rate: float) -> "Mouth":
        """The same movement at a steady `rate`, blending neighbouring frames where times differ."""
        times = np.arange(int(self.times[-1] * rate + 0.5) + 1) / rate
        if len(times) == len(self.times) and np.abs(times - self.times).max() * rate < 0.1:
            return self
        place = np.interp(times, self.times, np.arange(len(self.times)))
        before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
        share = (place - before).astype(np.float32)[:, None, None]

        def blend(video: np.ndarray) -> np.ndarray:
            return video[before] + share * (video[after].astype(np.float32) - video[before])

        depth = None if self.depth is None else blend(self.depth)
        return replace(self, gray=np.rint(blend(self.gray)).astype(np.uint8), depth=depth, times=times)
