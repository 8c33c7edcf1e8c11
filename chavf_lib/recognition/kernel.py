"""The recogniser of the recipe `plus`, which names words by the global alignment kernel (lesson 11)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.features import HMM_RATE
from chavf_lib.hmm import Alignment, Grammar, Segment, TooShortError, align
from chavf_lib.recognition.alignment_kernel import KernelClassifier, fixed_length
from chavf_lib.recognition.recogniser import Task, Words
from chavf_lib.recognition.word_hmms import Scorer, WordHmms

NATS = 500  # what a kernel classifier's score of 1 is worth beside the log-likelihood of an HMM


@dataclass
class Kernel(WordHmms):
    """Recognise each word or phrase by kernel ridge regression on the global alignment kernel.

    In a string of words, HMMs first find where the words are, and the kernel then rescores each against the
    words that the grammar allows in its place. Isolated phrases need no HMMs.

    Parameters
    ----------
    decay : float
        Two words at the mean distance have a similarity of exp(-decay).
    segments : int
        On isolated phrases, any reduction is fitted on so many segments of equal movement in each phrase.
    gaussians, passes : int, optional
        As for `WordHmms`. They apply only to word strings.

    Attributes
    ----------
    classifiers_ : list of KernelClassifier
        One for each group of words that may stand in the same places.

    Examples
    --------
    >>> from chavf_lib.recognition import RECIPES
    >>> RECIPES["chavf"].with_settings(recogniser=Kernel(decay=2)).recogniser.decay
    2
    """

    decay: float = 1.5
    segments: int = 7

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task) -> Self:
        if not self.decay > 0:
            raise ChavfError(f"decay must be positive, not {self.decay!r}")
        if not self.has_hmms(task.grammar):
            if len(set(texts)) < 2:
                raise ChavfError("a classifier needs at least two classes to train on")
            self.classifiers_ = [KernelClassifier.trained(list(map(fixed_length, tracks)), texts, self.decay)]
            self.grammar_, self.dimension_ = task.grammar, tracks[0].shape[1]
            return self

        super().fit(tracks, texts, task)
        spoken, self.classifiers_ = [], []  # words are cut where the HMMs put them, as they will be in a test
        for track, words in zip(tracks, task.transcripts, strict=True):
            with suppress(TooShortError):
                found = align(self.hmms_, self.observe(track), words)
                spoken += [(word, self._cut(track, start, end)) for start, end, word in found.word_segments]
        for group in interchangeable(task.grammar):
            examples = [(word, sequence) for word, sequence in spoken if word in group]
            if len({word for word, _ in examples}) > 1:
                labels, sequences = zip(*examples, strict=True)
                self.classifiers_.append(KernelClassifier.trained(sequences, labels, self.decay))
        return self

    def recognise(self, track: np.ndarray) -> Words:
        if self.has_hmms(self.grammar_):
            return super().recognise(track)
        return (self.classifiers_[0].classify(fixed_length(track)),)

    def has_hmms(self, grammar: Grammar) -> bool:
        return not grammar.isolated

    def time_segments(self, grammar: Grammar) -> int | None:
        return whole_number("segments", self.segments) if grammar.isolated else None

    def decode(self, track: np.ndarray) -> Alignment:
        return rescore(super().decode(track), self.rivals, [(1, self.scorer(track))])

    def rivals(self, word: str) -> Words:
        return next((tuple(one.classes) for one in self.classifiers_ if word in one.classes), ())

    def scorer(self, track: np.ndarray) -> Scorer:
        @cache
        def scores(start: int, end: int, words: Words) -> np.ndarray:
            [classifier] = [one for one in self.classifiers_ if tuple(one.classes) == words]
            return NATS * classifier.scores(self._cut(track, start, end))

        return scores

    def _cut(self, track: np.ndarray, start: int, end: int) -> np.ndarray:
        return fixed_length(track, (start * self.rate_ / HMM_RATE, end * self.rate_ / HMM_RATE))


def rescore(
    found: Alignment, rivals: Callable[[str], Words], scorers: Sequence[tuple[float, Scorer]]
) -> Alignment:
    """Replace each word by its rival of the best weighted score. The score and states stay the HMMs'."""

    def best(segment: Segment) -> Segment:
        if not (words := rivals(segment.unit)):
            return segment
        scores = sum(
            weight * scorer(segment.start, segment.end, words) for weight, scorer in scorers if weight
        )
        return segment._replace(unit=words[np.argmax(scores)])

    return replace(found, segments=list(map(best, found.segments)))


def interchangeable(grammar: Grammar) -> list[set[str]]:
    """Group the words that may stand in just the same places, so that a swap keeps to the grammar.

    Examples
    --------
    >>> [sorted(group) for group in interchangeable(Grammar.slots([["a", "b", "c"], ["c", "d"]]))]
    [['a', 'b'], ['c'], ['d']]
    """
    places = {
        word: frozenset(link[:2] for link in grammar.links if link[2] == word)
        for word in sorted(grammar.words)
    }
    return [{word for word in places if places[word] == own} for own in dict.fromkeys(places.values())]
