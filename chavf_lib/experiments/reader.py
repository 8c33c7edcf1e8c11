"""A trained lip reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.experiments.recipes import MODALITIES, Feature, extract
from chavf_lib.features import to_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, HmmSet, decode
from chavf_lib.mouth import Mouth, read_mouth
from chavf_lib.reduction import Cascade


@dataclass(frozen=True, eq=False)
class LipReader:
    """All that it takes to get from a video to words.

    Attributes
    ----------
    corpus : the name of the corpus that it was trained on
    crop_width : of the training crops, as a share of the face box
    rate : frames a second of the training video; other video is brought to it
    penalty : nats that each word costs
    notes : what training could not use or estimate
    """

    corpus: str
    crop_width: float
    rate: float
    modality: str
    features: Sequence[Feature]
    cascade: Cascade
    hmms: HmmSet
    grammar: Grammar
    penalty: float
    notes: tuple[str, ...]

    def crop(self, video: Path | str) -> Mouth:
        """The mouth of a video file, cut as the training crops were."""
        return read_mouth(video, width=self.crop_width)

    def observe(self, mouth: Mouth) -> np.ndarray:
        """The (T, D) vectors that the HMMs read, 100 a second."""
        views = [
            np.hstack([extract(feature, mouth, stream, self.rate) for stream in MODALITIES[self.modality]])
            for feature in self.features
        ]
        return to_hmm_rate(self.cascade.transform(views), self.rate)

    def read(self, mouth: Mouth) -> Alignment:
        """The likeliest words, with their times in hundredths of a second."""
        return decode(self.hmms, self.observe(mouth), self.grammar, penalty=self.penalty)
