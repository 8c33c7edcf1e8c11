"""Trained lip readers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.experiments.recipes import Feature
from chavf_lib.experiments.svm import PhraseSvm
from chavf_lib.experiments.views import Views, mouth_views
from chavf_lib.features import to_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, HmmSet, decode
from chavf_lib.mouth import Mouth, read_mouth
from chavf_lib.reduction import Cascade


@dataclass(frozen=True, eq=False)
class Reader(ABC):
    """All that it takes to get from a video to words.

    Attributes
    ----------
    corpus : the name of the corpus that it was trained on
    crop_width : of the training crops, as a share of the face box
    rate : frames a second of the training video; other video is brought to it
    notes : what training could not use or estimate
    """

    corpus: str
    crop_width: float
    rate: float
    modality: str
    features: Sequence[Feature]
    cascade: Cascade
    notes: tuple[str, ...]

    def crop(self, video: Path | str) -> Mouth:
        """The mouth of a video file, cut as the training crops were."""
        return read_mouth(video, width=self.crop_width)

    def views(self, mouth: Mouth) -> Views:
        return mouth_views(self.features, self.modality, self.rate, mouth)

    @property
    @abstractmethod
    def dimension(self) -> int:
        """Of the vectors that the recogniser reads."""

    @abstractmethod
    def words(self, views: Views) -> tuple[str, ...]: ...


@dataclass(frozen=True, eq=False)
class LipReader(Reader):
    """A reader with word HMMs. Each word costs `penalty` nats."""

    hmms: HmmSet
    grammar: Grammar
    penalty: float

    @property
    def dimension(self) -> int:
        return len(self.hmms.centre)

    def observe(self, views: Views) -> np.ndarray:
        """The (T, D) vectors that the HMMs read, 100 a second."""
        return to_hmm_rate(self.cascade.transform(views), self.rate)

    def read(self, mouth: Mouth) -> Alignment:
        """The likeliest words, with their times in hundredths of a second."""
        return self._decode(self.views(mouth))

    def words(self, views: Views) -> tuple[str, ...]:
        return self._decode(views).words

    def _decode(self, views: Views) -> Alignment:
        return decode(self.hmms, self.observe(views), self.grammar, penalty=self.penalty)


@dataclass(frozen=True, eq=False)
class PhraseReader(Reader):
    """A reader that takes each utterance for one word or phrase."""

    svm: PhraseSvm

    @property
    def dimension(self) -> int:
        return self.svm.dimension

    def words(self, views: Views) -> tuple[str, ...]:
        return (self.svm.classify(self.cascade.transform(views)),)
