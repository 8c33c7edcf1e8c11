"""What a recogniser is: the last part of a recipe, which turns a track of features into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Grammar
from chavf_lib.recognition.labels import Labels, States

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Task:
    """What else is known of the training tracks. A recogniser gets it if its `fit` has an argument `task`.

    Parameters
    ----------
    rate : float
        Frames a second of the tracks.
    grammar : Grammar
        The word sequences that may be said.
    transcripts : list of tuple of str
        The words of each track. In a grammar of phrases, a whole phrase is one word.
    labels : callable
        Gives the `Labels` of the tracks: the HMM state in each hundredth of a second.
    held_out : list of bool
        Marks a fifth of the speakers, on whom a setting can be chosen after fitting to the others.
    development : list of (track, words)
        The corpus's own development set, if it has one. It is for choosing settings, not for training.
    states : int, Lexicon or None
        What gives a word its HMM states.
    """

    rate: float
    grammar: Grammar
    transcripts: Sequence[Words]
    labels: Callable[[], Labels]
    held_out: Sequence[bool]
    development: Sequence[tuple[np.ndarray, Words]] = ()
    states: States = None


class Recogniser(BaseEstimator):
    """The base of the library's recognisers. A user's own needs only `fit` and `recognise`, and no base.

    Attributes
    ----------
    dimension_ : int
        The length of the vectors that it models.
    notes_ : tuple of str
        What training could not estimate.
    too_short_ : tuple of int
        The training tracks that it could not use.
    """

    needs_phrases: ClassVar = False  # it takes each utterance for one class
    reads_phones: ClassVar = False

    dimension_: int
    notes_: tuple[str, ...] = ()
    too_short_: tuple[int, ...] = ()

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task) -> Self:
        """Learn from (T, D) tracks and what is said in each."""
        raise NotImplementedError

    def recognise(self, track: np.ndarray) -> Words:
        """Give the likeliest words for a (T, D) track."""
        raise NotImplementedError

    def prepare(self, track: np.ndarray, rate: float) -> np.ndarray:
        """Turn the cascade's output, at `rate` frames a second, into the track that this recogniser takes."""
        return track

    def has_hmms(self, grammar: Grammar) -> bool:
        """Tell whether it decodes this grammar with HMMs, so that it can time the words and be fused."""
        return False

    def time_segments(self, grammar: Grammar) -> int | None:
        """Give the number of time segments whose classes the cascade is fitted on; None for HMM states."""
        return None


@dataclass
class UserRecogniser(Recogniser):
    """A user's object with the methods `fit` and `recognise`, whose answers are checked."""

    recogniser: Any

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task) -> Self:
        self.recogniser_ = clone(self.recogniser, safe=False)
        self.recogniser_.fit(
            tracks, texts, **{"task": task} if has_fit_parameter(self.recogniser, "task") else {}
        )
        self.dimension_, self.grammar_ = tracks[0].shape[1], task.grammar
        return self

    def recognise(self, track: np.ndarray) -> Words:
        if not isinstance(text := self.recogniser_.recognise(track), str):
            raise ChavfError(f"{type(self.recogniser).__name__}.recognise must return a string, not {text!r}")
        # A corpus's words are in lower case, whatever case the recogniser answers in.
        known = self.grammar_.words
        return tuple(
            w.lower() if w not in known and w.lower() in known else w for w in words_in(text, self.grammar_)
        )


def words_in(text: str, grammar: Grammar) -> Words:
    """Split a text at its spaces, unless the grammar is one of phrases, in which it counts as one word."""
    words = tuple(str(text).split())
    return (" ".join(words),) if words and grammar.isolated else words
