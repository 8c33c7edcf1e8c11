"""The readers of the recipe `plus`, which name words by the global alignment kernel."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.reader import LipReader, Reader
from chavf_lib.experiments.views import Views
from chavf_lib.experiments.warping import KernelClassifier, outline
from chavf_lib.features import HMM_RATE, to_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, Segment, TooShortError, align
from chavf_lib.hmm.training import Tracks, Transcripts

Rivals = Callable[[Segment], Mapping[str, float]]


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
                spoken += [(word, _outline(track, a, b, first.rate)) for a, b, word in found.word_segments]
        classifiers = []
        for group in interchangeable(first.grammar):
            examples = [(word, shape) for word, shape in spoken if word in group]
            if len({word for word, _ in examples}) > 1:
                labels, outlines = zip(*examples, strict=True)
                classifiers.append(KernelClassifier.trained(outlines, labels, decay))
        return cls(**vars(first), classifiers=classifiers)

    def rivals(self, views: Views) -> Rivals:
        """A function from a segment of this utterance to the score of each word that might stand there."""
        track, judges = self.cascade.transform(views), {w: c for c in self.classifiers for w in c.classes}

        @cache
        def scores(judge: KernelClassifier, start: int, end: int) -> dict[str, float]:
            return dict(zip(judge.classes, judge.scores(_outline(track, start, end, self.rate)), strict=True))

        return lambda one: scores(judges[one.unit], *one[:2]) if one.unit in judges else {one.unit: 0.0}

    def _decode(self, views: Views) -> Alignment:
        return renamed(super()._decode(views), self.rivals(views))


def renamed(found: Alignment, rivals: Rivals) -> Alignment:
    """Each segment gets the name of its best rival."""
    best = [max(rivals(one).items(), key=lambda rival: rival[1])[0] for one in found.segments]
    return replace(found, segments=[s._replace(unit=w) for s, w in zip(found.segments, best, strict=True)])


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


def _outline(track: np.ndarray, start: int, end: int, rate: float) -> np.ndarray:
    return outline(track, (start * rate / HMM_RATE, end * rate / HMM_RATE))
