"""One utterance as the training code sees it: its words, and its streams as arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from chavf_lib.checks import finite_array
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import HMM_RATE, mfcc
from chavf_lib.mouth import SAMPLE_RATE, Mouth

Feature = Callable[[np.ndarray], np.ndarray]

SLACK = 0.5  # seconds by which any sound may be longer or shorter than its video


class Example(ABC):
    """An utterance, whose `rate` is in frames a second. A subclass says where its arrays are kept."""

    name: str
    speaker: str
    words: tuple[str, ...]
    rate: float
    has_sound: bool

    @abstractmethod
    def mouth(self) -> Mouth:
        """Give the mouth crops, with any depth and any features that were computed elsewhere."""

    @abstractmethod
    def sound(self) -> np.ndarray | None:
        """Give the sound, as 16 kHz mono from the first frame on."""

    def cepstra(self) -> np.ndarray | None:
        """Give the (T, 13) MFCCs of the sound."""
        return cepstra_of(self.sound())

    def frames(self, stream: str, rate: float = HMM_RATE) -> np.ndarray:
        """Give the "gray" or "depth" crops or the given "features" at `rate`, or the MFCCs of the "audio"."""
        frames = self.cepstra() if stream == "audio" else getattr(self.mouth().at_rate(rate), stream)
        if frames is None or not frames.size:
            raise RecordingError(f"it has no {({'audio': 'sound', 'gray': 'video'}).get(stream, stream)}")
        return frames

    def extract(self, feature: Feature, stream: str, rate: float) -> np.ndarray:
        """Run a feature on the `frames` of a stream, and check its result."""
        frames = self.frames(stream, rate)
        name = f"the result of {getattr(feature, '__name__', 'a feature')}"
        values = finite_array(name, feature(frames.copy()), ("frames", "values"))
        if len(values) != len(frames):
            raise ChavfError(
                f"{name} must have a row for each of the {len(frames)} frames, not {len(values)}"
            )
        return values


@dataclass(eq=False)
class ArrayExample(Example):
    """An utterance in memory. It keeps its features, since training reads them several times."""

    crops: Mouth
    rate: float
    samples: np.ndarray | None = None
    name: str = ""
    speaker: str = ""
    words: tuple[str, ...] = ()
    _extracted: dict[tuple[int, str, float], np.ndarray] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._cepstra = cepstra_of(self.samples)
        self.has_sound = self._cepstra is not None

    def mouth(self) -> Mouth:
        return self.crops

    def sound(self) -> np.ndarray | None:
        return self.samples

    def cepstra(self) -> np.ndarray | None:
        return self._cepstra

    def extract(self, feature: Feature, stream: str, rate: float) -> np.ndarray:
        if (key := (id(feature), stream, rate)) not in self._extracted:
            self._extracted[key] = super().extract(feature, stream, rate)
        return self._extracted[key]


def cepstra_of(sound: np.ndarray | None) -> np.ndarray | None:
    """Compute MFCCs, unless there is less than a tenth of a second of sound."""
    return None if sound is None or len(sound) < 0.1 * SAMPLE_RATE else mfcc(sound)


def check_in_step(example: Example) -> None:
    """Refuse a sound whose length shows that it does not belong to the frames at their rate."""
    if (cepstra := example.cepstra()) is not None:
        heard, seen = len(cepstra) / HMM_RATE, example.mouth().times[-1] + 1 / example.rate
        if abs(heard - seen) > max(SLACK, 0.1 * seen):
            raise RecordingError(f"it lasts {heard:.1f} s, and the video {seen:.1f} s")
