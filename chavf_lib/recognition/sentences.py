"""Telling a pause inside a sentence from one between two, where a grammar says what a sentence is."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from chavf_lib.hmm import Grammar, TooShortError
from chavf_lib.hmm.decoding import sweep
from chavf_lib.mouth.losses import MAX_SECONDS
from chavf_lib.mouth.takes import Span
from chavf_lib.recognition.examples import ArrayExample
from chavf_lib.recognition.reader import LipReader

SHORTEST_PAUSE, LONGEST_PAUSE = 0.3, 3  # seconds between two sentences, and inside one


class Part(NamedTuple):
    """A part of a take: the span that its frames cover, and what the reader sees in it."""

    span: Span
    example: ArrayExample
    track: np.ndarray


def has_sentences(grammar: Grammar) -> bool:
    """Whether a grammar's utterances are a fixed number of words, so that half of one fits it badly."""
    return not grammar.loops and not grammar.isolated


def whole_sentences(reader: LipReader, spans: Iterable[Span], cut: Callable[[Span], Part]) -> Iterator[Part]:
    """Call `cut` on each span, but join neighbours that are likelier as one sentence than as two."""
    recogniser = reader.hmm_recogniser()

    def likelihood(scores: np.ndarray) -> float:
        try:
            return sweep(recogniser.graph_, scores, best_only=True)[0]
        except TooShortError:
            return -np.inf

    def joined(run: list[Part]) -> Part:
        return run[0] if len(run) == 1 else cut(Span(run[0].span.start, run[-1].span.end))

    run, held = list[Part](), np.zeros(0)
    for part in map(cut, spans):
        scores = recogniser.hmms_.scores(recogniser.observe(part.track), recogniser.graph_.states)
        near = run and part.span.start - run[-1].span.end < LONGEST_PAUSE
        if near and part.span.end - run[0].span.start <= MAX_SECONDS:
            both = np.concatenate([held, scores])
            if likelihood(both) >= likelihood(held) + likelihood(scores):
                run, held = [*run, part], both
                continue
        if run:
            yield joined(run)
        run, held = [part], scores
    if run:
        yield joined(run)
