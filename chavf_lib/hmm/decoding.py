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

_FLATTEN = 20  # so that the shares of unlikely words are not all rounded to nothing


class TooShortError(RecordingError):
    """No path fits: an utterance needs a frame for each state of its words."""


class Segment(NamedTuple):
    """A unit and the frames it covers, the last not included."""

    start: int
    end: int
    unit: str


@dataclass(frozen=True, eq=False)
class Alignment:
    """The best path: its log-likelihood, its state at each frame, and its units, silence included."""

    score: float
    states: np.ndarray
    segments: list[Segment]

    @property
    def word_segments(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.unit not in (SILENCE, PAUSE)]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(segment.unit for segment in self.word_segments)


def decode(
    hmms: HmmSet, features: np.ndarray, grammar: Grammar, *, penalty: float = 0.0, beam: float | None = None
) -> Alignment:
    """The likeliest sentence of the grammar for (T, D) features. Each word costs `penalty` nats.

    With a `beam`, paths that fall so many nats behind the best are dropped. That is quicker with many
    Gaussians, but may miss the likeliest sentence. If no path is left, the search is made again in full.
    """
    graph = expand(hmms, grammar, penalty)
    if beam is not None:
        if not 0 < beam < 1e20:
            raise ChavfError(f"beam must be a positive number of nats, not {beam!r}")
        with suppress(TooShortError):
            return viterbi(graph, hmms.scores_in_beam(features, graph.states, graph.network, float(beam)))
    return viterbi(graph, hmms.scores(features, graph.states))


def align(hmms: HmmSet, features: np.ndarray, words: Sequence[str]) -> Alignment:
    """The likeliest timing of known words."""
    graph = expand_transcript(hmms, words)
    return viterbi(graph, hmms.scores(features, graph.states))


def compare(hmms: HmmSet, features: np.ndarray, words: Sequence[str]) -> dict[str, float]:
    """About how much less likely each word is than the best, in nats, as the whole of (T, D) features."""
    graph = connect(hmms, [(0, 1, word, hmms.units[word]) for word in words], 1, 0)
    flattened = hmms.scores(features, graph.states) / np.float32(_FLATTEN)
    shares = kernels.forward(graph.network, flattened, False)[2][-1]
    return dict(zip(words, (_FLATTEN * np.log(shares / shares.max())).tolist(), strict=True))


def viterbi(graph: Graph, scores: np.ndarray) -> Alignment:
    """The best path through a graph, given (T, len(graph.states)) float32 log emission scores."""
    score, stayed, arrived = sweep(graph, scores, best_only=True)
    path, entered = kernels.trace_back(graph.network, stayed, arrived)
    starts = [t for t in np.flatnonzero(entered >= 0).tolist() if graph.units[entered[t]]]
    ends = [*starts[1:], len(path)]
    segments = [Segment(a, b, graph.units[entered[a]]) for a, b in zip(starts, ends, strict=True)]
    return Alignment(score, graph.states[graph.network.column[path]], segments)


def sweep(graph: Graph, scores: np.ndarray, *, best_only: bool) -> tuple[float, np.ndarray, np.ndarray]:
    """`kernels.forward`, refusing an utterance that no path fits."""
    score, stayed, arrived = kernels.forward(graph.network, scores, best_only)
    if not score > kernels.IMPOSSIBLE / 2:
        raise TooShortError(f"its {len(scores)} frames are too few for the states of its words")
    return score, stayed, arrived
