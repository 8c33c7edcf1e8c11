"""The front end: from an utterance to its features, and through the cascade to short vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chavf_lib.features import precomputed
from chavf_lib.recognition.examples import Example, Feature
from chavf_lib.reduction import Cascade
from chavf_lib.reduction.rows import Rows

#: The streams of each modality. "features" are those that were computed elsewhere.
MODALITIES = {
    "gray": ("gray",),
    "depth": ("depth",),
    "both": ("gray", "depth"),
    "audio": ("audio",),
    "gray + audio": ("gray", "audio"),
    "features": ("features",),
}


def streams_of(feature: Feature, modality: str) -> tuple[str, ...]:
    """Give the streams that a branch's feature is run on. Audio beside video is joined after the cascade."""
    if feature is precomputed:
        return ("features",)
    return ("gray",) if modality == "gray + audio" else MODALITIES[modality]


@dataclass(frozen=True)
class FrontEnd:
    """A feature for each branch of a cascade, and the streams and frames a second that they are run on."""

    features: Sequence[Feature]
    cascade: Cascade
    modality: str
    rate: float

    @property
    def needs_sound(self) -> bool:
        return "audio" in MODALITIES[self.modality]

    @property
    def reduces(self) -> bool:
        return any([self.cascade.joint, *self.cascade.branches])

    @property
    def aligned_by(self) -> str:
        """The stream in which the HMM states of training frames are found, where there is no sound."""
        given = all(streams_of(feature, self.modality) == ("features",) for feature in self.features)
        return "features" if given else "gray"

    def extract(self, example: Example) -> list[np.ndarray]:
        """Compute the (T, D) features of each branch."""
        return [self._branch(feature, example) for feature in self.features]

    def transform(self, example: Example) -> np.ndarray:
        """Compute the features, and reduce them to one (T, D) track."""
        return self.cascade.transform(self.extract(example))

    def tables(self, examples: Sequence[Example]) -> list[Rows]:
        """Give each branch's frames over all the examples, as a table that is read only when needed."""

        def table(feature: Feature) -> Rows:
            origin = feature, self.modality, self.rate, examples
            return Rows(lambda: (self._branch(feature, example) for example in examples), origin)

        return list(map(table, self.features))

    def _branch(self, feature: Feature, example: Example) -> np.ndarray:
        """The features of gray and depth stand side by side."""
        parts = [example.extract(feature, name, self.rate) for name in streams_of(feature, self.modality)]
        return np.hstack(parts) if len(parts) > 1 else parts[0]
