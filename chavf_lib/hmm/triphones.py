"""Tied-state triphones, and the decoding graph of a loop of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import scipy.sparse

from chavf_lib.hmm.grammar import Chain, Graph, connect
from chavf_lib.hmm.lexicon import PHONE_STATES, Lexicon
from chavf_lib.hmm.model import SILENCE, HmmSet, word_units
from chavf_lib.hmm.training import Tracks, Transcripts
from chavf_lib.hmm.tying import grow, questions

_SILENCE_STATES = word_units({})[SILENCE]

# The ways in which a path may go on: each has the states still to come in a phone, and the next phone.
Continuations = frozenset[tuple[tuple[int, ...], int]]


@dataclass(frozen=True, eq=False)
class Triphones:
    """The tied states of every phone between every two others (Ahmad et al. 4.1, lesson 10).

    Context reaches across words and pauses. `Triphones.tied` makes one from aligned training data.

    Attributes
    ----------
    lexicon : Lexicon
    contexts : tuple of str
        The P phones, and then silence.
    states : ndarray of int, shape (P + 1, P, P + 1, 3)
        The tied state for each left context, phone, right context and place in the phone.
    answers : dict of int to tuple of str
        For each tied state, the answers that lead to it in its decision tree.

    Examples
    --------
    >>> path = np.repeat([5, 6, 7], 4)  # the three states of the monophone OW
    >>> triphones = Triphones.tied(Lexicon({"oh": ("OW",)}), [path[:, None]], [["oh"]], [path], np.ones(1))
    >>> triphones.of(["oh"]).tolist()
    [[5, 6, 7]]
    """

    lexicon: Lexicon
    contexts: tuple[str, ...]
    states: np.ndarray
    answers: dict[int, tuple[str, ...]]

    @classmethod
    def tied(
        cls,
        lexicon: Lexicon,
        tracks: Tracks,
        transcripts: Transcripts,
        paths: Sequence[np.ndarray],
        floor: np.ndarray,
    ) -> Self:
        """Tie states by growing a decision tree for each state of each phone of the lexicon.

        A split must gain the description length of a Gaussian, D log(frames), so there is nothing to tune.

        Parameters
        ----------
        lexicon : Lexicon
        tracks : sequence of ndarray, each of shape (T, D)
            The features of each utterance.
        transcripts : sequence of sequences of str
            The words of each utterance.
        paths : sequence of ndarray, each of shape (T,)
            The monophone state of each frame.
        floor : ndarray, shape (D,)
            The variance floor.
        """
        contexts = (*sorted(set(lexicon.spell(lexicon.entries))), SILENCE)
        shape = len(contexts), len(contexts) - 1, len(contexts), PHONE_STATES
        untied = cls(lexicon, contexts, len(_SILENCE_STATES) + np.arange(np.prod(shape)).reshape(shape), {})
        cells = np.concatenate(list(map(untied.relabel, transcripts, paths))) - len(_SILENCE_STATES)
        x = np.concatenate(tracks)[cells >= 0].astype(float)
        seen, which = np.unique(cells[cells >= 0], return_inverse=True)
        members = scipy.sparse.csr_array((np.ones(len(x)), (which, np.arange(len(x)))))
        x -= x.mean(axis=0)
        sums = np.column_stack([np.bincount(which), members @ x, members @ (x * x)])

        left, centre, right, place = np.unravel_index(seen, shape)
        neighbours, asked = np.column_stack([left, right]), questions(contexts)
        states, answers = np.empty(shape, np.int32), dict[int, tuple[str, ...]]()
        for phone, step in product(range(shape[1]), range(PHONE_STATES)):
            rows = (centre == phone) & (place == step)
            for leaf in grow(asked, neighbours[rows], sums[rows], floor, x.shape[1] * np.log(len(x))):
                number = len(_SILENCE_STATES) + len(answers)
                states[:, phone, :, step][np.outer(*leaf.sides)], answers[number] = number, leaf.answers
        return cls(lexicon, contexts, states, answers)

    def of(self, words: Sequence[str]) -> np.ndarray:
        """Return the (phones, 3) tied states of an utterance of `words`, with silence on both sides."""
        phones = [self.contexts.index(phone) for phone in (SILENCE, *self.lexicon.spell(words), SILENCE)]
        return self.states[phones[:-2], phones[1:-1], phones[2:]]

    def relabel(self, words: Sequence[str], path: np.ndarray) -> np.ndarray:
        """Turn a path through the monophone states of `words` into one through their triphone states."""
        speech, relabelled = path >= len(_SILENCE_STATES), path.copy()
        steps = np.cumsum(np.diff(path[speech], prepend=-1) != 0) - 1
        relabelled[speech] = self.of(words).ravel()[steps]
        return relabelled

    def in_context(self, transcripts: Transcripts) -> tuple[dict[str, tuple[int, ...]], Transcripts]:
        """Return a unit such as `N-blue+AE` for each word in context, and the transcripts in those units."""
        units, renamed = word_units({}), []
        for words in transcripts:
            phones, states = (SILENCE, *self.lexicon.spell(words), SILENCE), self.of(words)
            edges = np.cumsum([0, *(len(self.lexicon.entries[word]) for word in words)])
            spans = list(zip(words, edges[:-1], edges[1:], strict=True))
            renamed.append([f"{phones[a]}-{word}+{phones[b + 1]}" for word, a, b in spans])
            for name, (_, a, b) in zip(renamed[-1], spans, strict=True):
                units[name] = tuple(states[a:b].ravel().tolist())
        return units, renamed

    def loop(self, hmms: HmmSet, penalty: float = 0.0) -> Graph:
        """Build the graph of any string of triphones, with no language model. Each costs `penalty` nats."""
        return connect(hmms, self._chains, 0, penalty)

    @cached_property
    def _chains(self) -> list[Chain]:
        """The links of the loop. Paths that can go on alike share a junction, which avoids P cubed links."""
        silence, table = len(self.contexts) - 1, self.states.tolist()
        chains: list[Chain] = [(0, 0, SILENCE, _SILENCE_STATES), (1, 0, SILENCE, _SILENCE_STATES)]
        junctions: dict[Continuations, int] = {}
        waiting: list[tuple[int, int, Continuations]] = []

        def junction(phone: int, continuations: Continuations) -> int:
            if continuations not in junctions:
                junctions[continuations] = 2 + len(junctions)
                waiting.append((junctions[continuations], phone, continuations))
            return junctions[continuations]

        def ahead(left: int, phone: int) -> Continuations:
            return frozenset((tuple(states), right) for right, states in enumerate(table[left][phone]))

        waiting += [(0, phone, ahead(silence, phone)) for phone in range(silence)]
        before = {(a, b): junction(b, ahead(a, b)) for a, b in product(range(silence), repeat=2)}
        while waiting:
            source, phone, continuations = waiting.pop()
            by_state = defaultdict(list)
            for (state, *later), right in sorted(continuations):
                by_state[state].append((tuple(later), right))
            for state, rest in by_state.items():
                to_come = len(rest[0][0])
                unit = self.contexts[phone] if to_come == PHONE_STATES - 1 else ""
                ends = {before.get((phone, right), 1) for _, right in rest}
                targets = [junction(phone, frozenset(rest))] if to_come else sorted(ends)
                chains += [(source, target, unit, (state,)) for target in targets]
        return chains
