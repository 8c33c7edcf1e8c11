"""Telling a pause inside a sentence from one between two, where a grammar says what a sentence is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chavf_lib.hmm import Grammar, TooShortError
from chavf_lib.hmm.decoding import sweep
from chavf_lib.mouth.losses import MAX_SECONDS
from chavf_lib.mouth.takes import Span
from chavf_lib.recognition.examples import ArrayExample
from chavf_lib.recognition.reader import LipReader

SHORTEST_PAUSE, LONGEST_PAUSE = 0.3, 3  # seconds between two sentences, and inside one
WORD_COST = 100  # nats for each word of a second sentence, since a long pause fits the inside of one badly


class Part(NamedTuple):
    """A part of a take: the span that its frames cover, and what the reader sees in it."""

    span: Span
    example: ArrayExample
    track: np.ndarray


class _Run(NamedTuple):
    """One part, or several that were joined, with the (T, states) log-likelihoods of their frames."""

    span: Span
    scores: np.ndarray
    part: Part | None


def has_sentences(grammar: Grammar) -> bool:
    """Whether a grammar's utterances are a fixed number of words, so that half of one fits it badly."""
    return not grammar.loops and not grammar.isolated


def whole_sentences(reader: LipReader, spans: Iterable[Span], cut: Callable[[Span], Part]) -> Iterator[Part]:
    """Call `cut` on each span, but join neighbours that are likelier as one sentence than as two.

    A part that could join either neighbour, as a breath could, joins the nearer.
    """
    recogniser = reader.hmm_recogniser()

    def scored(span: Span) -> _Run:
        part = cut(span)
        scores = recogniser.hmms_.scores(recogniser.observe(part.track), recogniser.graph_.states)
        return _Run(part.span, scores, part)

    def likelihood(*runs: _Run) -> float:
        try:
            return sweep(recogniser.graph_, np.concatenate([run.scores for run in runs]), best_only=True)[0]
        except TooShortError:
            return -np.inf

    def pause_inside(first: _Run, second: _Run) -> float:
        """Give the seconds between two runs if they are one sentence, and otherwise infinity."""
        if second.span.end - first.span.start > MAX_SECONDS:
            return np.inf
        pause = second.span.start - first.span.end
        two = likelihood(first) + likelihood(second) - WORD_COST * reader.grammar_.end
        return pause if pause < LONGEST_PAUSE and likelihood(first, second) >= two else np.inf

    def join(runs: list[_Run]) -> bool:
        """Join the nearest two runs that are one sentence, and tell whether there were any."""
        pauses = [pause_inside(*pair) for pair in pairwise(runs)]
        if found := min(pauses, default=np.inf) < np.inf:
            first, second = runs[(at := int(np.argmin(pauses))) : at + 2]
            scores = np.concatenate([first.scores, second.scores])
            runs[at : at + 2] = [_Run(Span(first.span.start, second.span.end), scores, None)]
        return found

    held: list[_Run] = []
    for span in spans:
        held.append(scored(span))
        if len(held) == 3 and pause_inside(held[0], held[1]) < np.inf:
            join(held)
        elif len(held) == 3:
            yield (run := held.pop(0)).part or cut(run.span)
    while join(held):
        pass
    yield from (run.part or cut(run.span) for run in held)
