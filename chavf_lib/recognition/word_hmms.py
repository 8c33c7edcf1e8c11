"""The papers' recogniser: an HMM for each word, trained by Baum-Welch and decoded by Viterbi (lesson 03)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import cache, partial
from itertools import compress
from math import ceil
from typing import ClassVar, Self

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.features import HMM_RATE, from_hmm_rate, to_hmm_rate
from chavf_lib.hmm import Alignment, Grammar, TooShortError, Training, from_labels, train
from chavf_lib.hmm.decoding import compare, viterbi
from chavf_lib.hmm.grammar import Graph, expand
from chavf_lib.hmm.training import Tracks, Transcripts
from chavf_lib.recognition.labels import spelt
from chavf_lib.recognition.recogniser import Recogniser, Task, Words
from chavf_lib.recognition.validation import best_of
from chavf_lib.recognition.word_errors import count_errors

GAUSSIANS, PASSES = 2, 3
MARGIN = 1  # frames each side of a word that is scored again, so that a longer rival fits

#: Scores some words as the whole of the stretch from a start to an end, in hundredths of a second.
Scorer = Callable[[int, int, Words], np.ndarray]


@dataclass
class WordHmms(Recogniser):
    """Recognise word strings with a left-to-right HMM for each word (Sui et al. 4.1.1).

    Parameters
    ----------
    gaussians : int, optional
        The most Gaussians that a state may have. By default it is 2, or the profile's in an experiment.
    passes : int, optional
        Passes of Baum-Welch at each mixture size. By default it is 3, or the profile's in an experiment.

    Attributes
    ----------
    hmms_ : HmmSet
    penalty_ : float
        The cost of each word in nats. Where the grammar has a loop, it is chosen on held-out utterances.

    Examples
    --------
    >>> from chavf_lib import LipReader
    >>> LipReader("chavf").set_params(recipe__recogniser__gaussians=8).recipe.recogniser
    WordHmms(gaussians=8, passes=None)
    """

    _: KW_ONLY
    gaussians: int | None = None
    passes: int | None = None

    penalties: ClassVar[Sequence[int]] = (0, 10, 20, 30, 45, 65, 90, 130, 180, 250, 350, 500)
    most_held_out: ClassVar[float] = np.inf  # utterances that the penalty is chosen on

    def fit(self, tracks: Sequence[np.ndarray], texts: Sequence[str], task: Task) -> Self:
        self.rate_, self.grammar_, self.penalty_ = task.rate, task.grammar, 0
        observed, alignments = list(map(self.observe, tracks)), task.labels().alignments
        holding = task.grammar.loops and len(tracks) > 1 and not task.development
        kept = [index for index, aside in enumerate(task.held_out) if not (holding and aside)]
        paths = {i: from_hmm_rate(a.states, HMM_RATE, len(observed[i])) for i in kept if (a := alignments[i])}
        if not paths:
            raise ChavfError(f"{len(tracks)} utterances are too few to train on")

        start, transcripts = self._start(observed, paths, task)
        gaussians = GAUSSIANS if self.gaussians is None else self.gaussians
        refine = partial(train, gaussians=gaussians, passes=PASSES if self.passes is None else self.passes)
        training = refine(start, [observed[i] for i in kept], [transcripts[i] for i in kept])
        self.hmms_ = training.hmms
        if holding:
            self._choose_penalty(
                list(compress(zip(tracks, task.transcripts, strict=True), task.held_out)), task
            )
            training = refine(training, observed, transcripts)
        elif task.grammar.loops and task.development:
            self._choose_penalty(task.development, task)
        self.hmms_, self.dimension_, self.too_short_ = training.hmms, observed[0].shape[1], training.too_short
        starved = ", ".join(training.starved)
        self.notes_ = (f"too few training frames for some states of: {starved}",) if starved else ()
        self.graph_ = self._graph(self.penalty_)
        return self

    def recognise(self, track: np.ndarray) -> Words:
        return self.decode(track).words

    def has_hmms(self, grammar: Grammar) -> bool:
        return True

    def observe(self, track: np.ndarray) -> np.ndarray:
        """Give the (T, D) vectors that the HMMs read in a track, 100 a second."""
        return to_hmm_rate(track, self.rate_)

    def decode(self, track: np.ndarray) -> Alignment:
        """Find the likeliest words in a track, with their times in hundredths of a second."""
        return viterbi(self.graph_, self.hmms_.scores(self.observe(track), self.graph_.states))

    def rivals(self, word: str) -> Words:
        """Give the words that a second pass would try in the place of a word. Plain HMMs have none."""
        return ()

    def scorer(self, track: np.ndarray) -> Scorer:
        """Make a function that scores rival words in a stretch of the track, in nats."""
        observed = self.observe(track)

        @cache
        def scores(start: int, end: int, words: Words) -> np.ndarray:
            stretch = observed[max(start - MARGIN, 0) : end + MARGIN]
            stretch = stretch if len(stretch) else observed[-1:]  # this stream ends before the other
            return np.array(list(compare(self.hmms_, stretch, words).values()))

        return scores

    def _start(
        self, observed: Tracks, paths: dict[int, np.ndarray], task: Task
    ) -> tuple[Training, Transcripts]:
        """Make the first HMMs from some tracks' state labels, and give the transcripts in their units."""
        return from_labels(
            task.labels().units, [observed[i] for i in paths], list(paths.values())
        ), task.transcripts

    def _graph(self, penalty: float) -> Graph:
        return expand(self.hmms_, self.grammar_, penalty)

    def _choose_penalty(self, held: Sequence[tuple[np.ndarray, Words]], task: Task) -> None:
        graphs, credit = list(map(self._graph, self.penalties)), np.zeros(len(self.penalties))
        for track, words in held[:: max(1, ceil(len(held) / self.most_held_out))]:
            scores = self.hmms_.scores(self.observe(track), graphs[0].states)
            with suppress(TooShortError):
                hypotheses = [viterbi(graph, scores).words for graph in graphs]
                credit += [count_errors(spelt(words, task.states), one).credit for one in hypotheses]
        self.penalty_ = best_of(self.penalties, credit)
