"""Phones in context, with tied states: how to train them, and the network that reads any string of them."""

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

_SILENT = word_units({})[SILENCE]

Futures = frozenset[
    tuple[tuple[int, ...], int]
]  # the states still to come in a phone, and the phone after it


@dataclass(frozen=True, eq=False)
class Triphones:
    """The tied states of every phone between every two others. Context reaches across words and pauses.

    Attributes
    ----------
    contexts : the P phones, then silence
    states : (P + 1, P, P + 1, 3) by left context, phone, right context and place in the phone
    answers : for each tied state, what its tree asked and was told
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
        """Grow a tree for each state of each phone of the lexicon.

        `paths` are the monophone states of the frames of (T, D) tracks, and `floor` the (D,) least variance.
        A split must gain the description length of a Gaussian, D log(frames), so there is nothing to tune.
        """
        contexts = (*sorted(set(lexicon.spell(lexicon.entries))), SILENCE)
        shape = len(contexts), len(contexts) - 1, len(contexts), PHONE_STATES
        untied = cls(lexicon, contexts, len(_SILENT) + np.arange(np.prod(shape)).reshape(shape), {})
        cells = np.concatenate(list(map(untied.relabel, transcripts, paths))) - len(_SILENT)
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
                number = len(_SILENT) + len(answers)
                states[:, phone, :, step][np.outer(*leaf.sides)], answers[number] = number, leaf.answers
        return cls(lexicon, contexts, states, answers)

    def of(self, words: Sequence[str]) -> np.ndarray:
        """(phones, 3) the states of an utterance, which has silence on both sides."""
        phones = [self.contexts.index(phone) for phone in (SILENCE, *self.lexicon.spell(words), SILENCE)]
        return self.states[phones[:-2], phones[1:-1], phones[2:]]

    def relabel(self, words: Sequence[str], path: np.ndarray) -> np.ndarray:
        """A path through the monophones of some words, as a path through their triphones."""
        speech, relabelled = path >= len(_SILENT), path.copy()
        steps = np.cumsum(np.diff(path[speech], prepend=-1) != 0) - 1
        relabelled[speech] = self.of(words).ravel()[steps]
        return relabelled

    def in_context(self, transcripts: Transcripts) -> tuple[dict[str, tuple[int, ...]], Transcripts]:
        """A unit such as `N-blue+AE` for each word in its context, and the transcripts in those units."""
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
        """Any string of phones, each in its context, with no language model. Each costs `penalty` nats."""
        return connect(hmms, self._chains, 0, penalty)

    @cached_property
    def _chains(self) -> list[Chain]:
        """A link for each triphone would make P cubed, so paths with the same future share a junction."""
        silence, table = len(self.contexts) - 1, self.states.tolist()
        chains: list[Chain] = [(0, 0, SILENCE, _SILENT), (1, 0, SILENCE, _SILENT)]
        junctions: dict[Futures, int] = {}
        waiting: list[tuple[int, int, Futures]] = []

        def junction(phone: int, futures: Futures) -> int:
            if futures not in junctions:
                junctions[futures] = 2 + len(junctions)
                waiting.append((junctions[futures], phone, futures))
            return junctions[futures]

        def ahead(left: int, phone: int) -> Futures:
            return frozenset((tuple(states), right) for right, states in enumerate(table[left][phone]))

        waiting += [(0, phone, ahead(silence, phone)) for phone in range(silence)]
        before = {(a, b): junction(b, ahead(a, b)) for a, b in product(range(silence), repeat=2)}
        while waiting:
            source, phone, futures = waiting.pop()
            by_state = defaultdict(list)
            for (state, *later), right in sorted(futures):
                by_state[state].append((tuple(later), right))
            for state, rest in by_state.items():
                to_come = len(rest[0][0])
                unit = self.contexts[phone] if to_come == PHONE_STATES - 1 else ""
                ends = {before.get((phone, right), 1) for _, right in rest}
                targets = [junction(phone, frozenset(rest))] if to_come else sorted(ends)
                chains += [(source, target, unit, (state,)) for target in targets]
        return chains
