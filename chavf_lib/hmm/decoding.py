"""Viterbi decoding and forced alignment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.hmm import kernels
from chavf_lib.hmm.grammar import Grammar, Graph, connect, expand, expand_transcript
from chavf_lib.hmm.model import PAUSE, SILENCE, HmmSet

_TEMPERATURE = 20  # Scores are divided by this, so that the posteriors of unlikely words do not underflow.


class TooShortError(RecordingError):
    """No path fits an utterance, because it has fewer frames than its words have states."""


class Segment(NamedTuple):
    """A word, phone or silence, and the frames that it covers.

    Attributes
    ----------
    start, end : int
        The first frame, and the frame after the last.
    unit : str
        The name of the HMM.
    """

    start: int
    end: int
    unit: str


@dataclass(frozen=True, eq=False)
class Alignment:
    """The best path through the HMMs for one utterance, as `decode` and `align` return it.

    Attributes
    ----------
    score : float
        The log-likelihood of the path in nats, less any insertion penalties.
    states : ndarray of int, shape (T,)
        The state at each frame.
    segments : list of Segment
        The units in order, silences included.
    """

    score: float
    states: np.ndarray
    segments: list[Segment]

    @property
    def word_segments(self) -> list[Segment]:
        """The segments without silences and short pauses."""
        return [segment for segment in self.segments if segment.unit not in (SILENCE, PAUSE)]

    @property
    def words(self) -> tuple[str, ...]:
        """The words of the path, in order."""
        return tuple(segment.unit for segment in self.word_segments)


def decode(
    hmms: HmmSet, features: np.ndarray, grammar: Grammar, *, penalty: float = 0.0, beam: float | None = None
) -> Alignment:
    """Find the likeliest sentence of a grammar by the Viterbi algorithm (lesson 03).

    Parameters
    ----------
    hmms : HmmSet
    features : ndarray, shape (T, D)
    grammar : Grammar
        The sentences to choose from. Words that have no HMM are left out.
    penalty : float
        The word insertion penalty in nats.
    beam : float, optional
        Drop paths that fall this many nats behind the best. That is quicker with many Gaussians, but may
        miss the likeliest sentence. If no path is left, the search is made again in full.

    Returns
    -------
    Alignment

    Raises
    ------
    TooShortError
        If no sentence fits in T frames.

    Examples
    --------
    >>> from chavf_lib.hmm import from_labels
    >>> x = np.array([[0.0], [1], [0], [8], [9], [8]])
    >>> hmms = from_labels({"m": (0,), "ah": (1,)}, [x], [np.arange(6) // 3]).hmms
    >>> decode(hmms, x, Grammar.loop(["m", "ah"]), penalty=5).words
    ('m', 'ah')
    """
    graph = expand(hmms, grammar, penalty)
    if beam is not None:
        if not 0 < beam < 1e20:
            raise ChavfError(f"beam must be a positive number of nats, not {beam!r}")
        with suppress(TooShortError):
            return viterbi(graph, hmms.scores_in_beam(features, graph.states, graph.network, float(beam)))
    return viterbi(graph, hmms.scores(features, graph.states))


def align(hmms: HmmSet, features: np.ndarray, words: Sequence[str]) -> Alignment:
    """Find the likeliest timing of known words, which is called forced alignment (lesson 03).

    Parameters
    ----------
    hmms : HmmSet
    features : ndarray, shape (T, D)
    words : sequence of str
        The reference transcript.

    Returns
    -------
    Alignment

    Raises
    ------
    TooShortError
        If the words have more than T states.

    Examples
    --------
    >>> from chavf_lib.hmm import from_labels
    >>> x = np.array([[0.0], [1], [0], [8], [9], [8]])
    >>> hmms = from_labels({"m": (0,), "ah": (1,)}, [x], [np.arange(6) // 3]).hmms
    >>> align(hmms, x, ["m", "ah"]).states.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    graph = expand_transcript(hmms, words)
    return viterbi(graph, hmms.scores(features, graph.states))


def compare(hmms: HmmSet, features: np.ndarray, words: Sequence[str]) -> dict[str, float]:
    """Score each word as the whole of (T, D) features, as an approximate log-likelihood less the best's."""
    graph = connect(hmms, [(0, 1, word, hmms.units[word]) for word in words], 1, 0)
    scaled = hmms.scores(features, graph.states) / np.float32(_TEMPERATURE)
    posteriors = kernels.forward(graph.network, scaled, False)[2][-1]
    return dict(zip(words, (_TEMPERATURE * np.log(posteriors / posteriors.max())).tolist(), strict=True))


def viterbi(graph: Graph, scores: np.ndarray) -> Alignment:
    """Find the best path through a graph, given (T, len(graph.states)) float32 log emission scores."""
    score, stayed, arrived = sweep(graph, scores, best_only=True)
    path, entered = kernels.trace_back(graph.network, stayed, arrived)
    starts = [t for t in np.flatnonzero(entered >= 0).tolist() if graph.units[entered[t]]]
    ends = [*starts[1:], len(path)]
    segments = [Segment(a, b, graph.units[entered[a]]) for a, b in zip(starts, ends, strict=True)]
    return Alignment(score, graph.states[graph.network.column[path]], segments)


def sweep(graph: Graph, scores: np.ndarray, *, best_only: bool) -> tuple[float, np.ndarray, np.ndarray]:
    """Run `kernels.forward` on a graph, and raise `TooShortError` if no path fits the utterance."""
    score, stayed, arrived = kernels.forward(graph.network, scores, best_only)
    if not score > kernels.IMPOSSIBLE / 2:
        raise TooShortError(f"its {len(scores)} frames are too few for the states of its words")
    return score, stayed, arrived
