"""The mouth of one utterance, as the features see it."""

from dataclasses import dataclass, replace

import numpy as np

CROP_SIZE = 50
SAMPLE_RATE = 16_000  # of the sound that goes with a mouth


@dataclass(frozen=True, eq=False)
class Mouth:
    """The mouth crops of one utterance, with their time stamps.

    Attributes
    ----------
    gray : (T, H, W) array
        Gray levels, which are uint8 when they come from a file. With features and no video, it is (T, 0, 0).
    times : (T,) array
        Increasing seconds from the first frame.
    depth : (T, H, W) float32 array or None
        Millimetres without holes, pixel for pixel with `gray`.
    notes : tuple of str
        What was wrong with the recording, though it could be used.
    features : (T, D) array or None
        Values that were computed elsewhere, row for row with `times`.

    Examples
    --------
    >>> mouth = Mouth(np.zeros((26, 50, 50), np.uint8), np.arange(26) / 25)
    >>> mouth.rate, mouth.at_rate(50).gray.shape
    (25.0, (51, 50, 50))
    """

    gray: np.ndarray
    times: np.ndarray
    depth: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    features: np.ndarray | None = None

    @property
    def rate(self) -> float:
        """Frames a second, counting those that were dropped."""
        steps = np.diff(self.times)
        usual = np.quantile(steps, 0.5, method="lower")
        return round(float(np.maximum(np.rint(steps / usual), 1).sum() / steps.sum()), 2)

    def at_rate(self, rate: float) -> "Mouth":
        """Resample the movement to a steady rate, blending neighbouring frames where times differ.

        Parameters
        ----------
        rate : float
            Frames a second.

        Returns
        -------
        Mouth
            With `gray`, `depth` and `features` at the new times. The crops keep their type of number.
        """
        times = np.arange(int(self.times[-1] * rate + 0.5) + 1) / rate
        if len(times) == len(self.times) and np.abs(times - self.times).max() * rate < 0.1:
            return self
        gray = interpolate(self.gray, self.times, times)
        depth, features = (
            None if rows is None else interpolate(rows, self.times, times)
            for rows in (self.depth, self.features)
        )
        gray = (gray if self.gray.dtype.kind == "f" else np.rint(gray)).astype(self.gray.dtype)
        return replace(self, gray=gray, times=times, depth=depth, features=features)


def interpolate(rows: np.ndarray, times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Interpolate (T, ...) rows linearly from their `times` to the `wanted` ones. The end rows are held."""
    place = np.interp(wanted, times, np.arange(len(times)))
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    floats = np.result_type(rows, np.float32)
    share = (place - before).astype(floats).reshape(-1, *[1] * (rows.ndim - 1))
    return rows[before] + share * (rows[after].astype(floats) - rows[before])
