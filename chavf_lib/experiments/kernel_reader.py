"""The readers of the recipe `plus`, which name words by the global alignment kernel."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.reader import LipReader, Reader
from chavf_lib.experiments.views import Views
from chavf_lib.experiments.warping import KernelClassifier, outline
from chavf_lib.features import HMM_RATE, to_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, Segment, TooShortError, align
from chavf_lib.hmm.training import Tracks, Transcripts


@dataclass(frozen=True, eq=False)
class KernelReader(Reader):
    """A reader that takes each utterance for one word or phrase."""

    classifier: KernelClassifier

    @property
    def dimension(self) -> int:
        return self.classifier.mean.shape[1]

    def words(self, views: Views) -> tuple[str, ...]:
        return (self.classifier.classify(outline(self.cascade.transform(views))),)


@dataclass(frozen=True, eq=False)
class RenamingReader(LipReader):
    """HMMs find where the words are. Then each is named again, by the classifier that knows it.

    An alignment's `score` and `states` stay those of the HMMs.
    """

    classifiers: Sequence[KernelClassifier]

    @classmethod
    def trained(cls, first: LipReader, tracks: Tracks, transcripts: Transcripts, decay: float) -> Self:
        """Add classifiers to a reader, from the reduced features that it was trained on.

        Words are cut where its own HMMs put them, as they will be in a test.
        """
        spoken: list[tuple[str, np.ndarray]] = []
        for track, words in zip(tracks, transcripts, strict=True):
            with suppress(TooShortError):
                found = align(first.hmms, to_hmm_rate(track, first.rate), words)
                spoken += [(one.unit, _outline(track, one, first.rate)) for one in found.word_segments]
        classifiers = []
        for group in interchangeable(first.grammar):
            examples = [(word, shape) for word, shape in spoken if word in group]
            if len({word for word, _ in examples}) > 1:
                labels, outlines = zip(*examples, strict=True)
                classifiers.append(KernelClassifier.trained(outlines, labels, decay))
        return cls(**vars(first), classifiers=classifiers)

    def _decode(self, views: Views) -> Alignment:
        found, track = super()._decode(views), self.cascade.transform(views)
        judges = {word: classifier for classifier in self.classifiers for word in classifier.classes}
        segments = [
            one._replace(unit=judges[one.unit].classify(_outline(track, one, self.rate)))
            if one.unit in judges
            else one
            for one in found.segments
        ]
        return replace(found, segments=segments)


def train_phrases(tracks: Tracks, phrases: Sequence[str], decay: float) -> KernelClassifier:
    if len(set(phrases)) < 2:
        raise ChavfError("a classifier needs at least two classes to train on")
    return KernelClassifier.trained(list(map(outline, tracks)), phrases, decay)


def interchangeable(grammar: Grammar) -> list[set[str]]:
    """The groups of words that may stand in just the same places, so that a swap keeps to the grammar.

    Examples
    --------
    >>> [sorted(group) for group in interchangeable(Grammar.slots([["a", "b", "c"], ["c", "d"]]))]
    [['a', 'b'], ['c'], ['d']]
    """
    places: Mapping[str, frozenset] = {
        word: frozenset(link[:2] for link in grammar.links if link[2] == word)
        for word in sorted(grammar.words)
    }
    return [{word for word in places if places[word] == own} for own in dict.fromkeys(places.values())]


def _outline(track: np.ndarray, segment: Segment, rate: float) -> np.ndarray:
    return outline(track, (segment.start * rate / HMM_RATE, segment.end * rate / HMM_RATE))
