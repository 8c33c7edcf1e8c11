"""Finite-state grammars, and their expansion into decoding graphs of HMM states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.hmm.kernels import Network
from chavf_lib.hmm.model import PAUSE, SILENCE, HmmSet, Units

Link = tuple[int, int, str]
Chain = tuple[int, int, str, tuple[int, ...]]  # a link and its states; the unit "" continues the one before


@dataclass(frozen=True)
class Grammar:
    """A finite-state grammar: the word sequences that a decoder may choose from (lesson 03).

    Its states are called junctions, to tell them from HMM states. A sentence is a path from junction 0.

    Parameters
    ----------
    links : tuple of (int, int, str)
        The arcs, each with the junction it leaves, the junction it enters, and its word.
    end : int
        The junction at which a sentence ends.

    Examples
    --------
    >>> Grammar.slots([["bin", "lay"], ["blue"]]).links
    ((0, 1, 'bin'), (0, 1, 'lay'), (1, 2, 'blue'))
    """

    links: tuple[Link, ...]
    end: int

    def __post_init__(self) -> None:
        for junction in [self.end, *(junction for link in self.links for junction in link[:2])]:
            whole_number("a junction of the grammar", junction, 0, len(self.links) + 1)

    @classmethod
    def loop(cls, words: Iterable[str]) -> Self:
        """Make a word loop, which allows any number of `words` in any order."""
        return cls(tuple((0, 0, word) for word in sorted(set(words))), 0)

    @classmethod
    def slots(cls, choices: Sequence[Iterable[str]]) -> Self:
        """Make a grammar whose sentences take one word from each set of `choices` in turn."""
        return cls(tuple((i, i + 1, word) for i, words in enumerate(choices) for word in words), len(choices))

    @property
    def words(self) -> set[str]:
        """The vocabulary of the grammar."""
        return {word for _, _, word in self.links}

    @property
    def isolated(self) -> bool:
        """Whether every sentence is one word or phrase."""
        return all(link[:2] == (0, self.end) for link in self.links) and self.end > 0

    @property
    def loops(self) -> bool:
        """Whether a word may be added anywhere, which is when an insertion penalty matters."""
        return any(source == target for source, target, _ in self.links)


class Graph(NamedTuple):
    """A grammar expanded into HMM states."""

    network: Network
    units: list[str]  # the unit of each link
    states: np.ndarray  # the state behind each column of the network's scores


def expand(hmms: HmmSet, grammar: Grammar, penalty: float = 0.0) -> Graph:
    """Put each word's states on its link, leaving out words that have no HMM.

    Silence is a link from the first or last junction back to itself, and the short pause one at any junction
    between words. So each may be skipped, or repeated. Entering a word costs `penalty`, in nats.
    """
    return connect(hmms, _chains(hmms.units, grammar), grammar.end, penalty)


def connect(hmms: HmmSet, chains: Sequence[Chain], end: int, penalty: float) -> Graph:
    """Build the graph whose paths follow the chains from junction 0 to junction `end`."""
    return _with_transitions(_topology(chains, end, penalty), hmms)


def expand_transcript(hmms: HmmSet, words: Sequence[str]) -> Graph:
    """Build the graph of exactly these words, with optional silences, for forced alignment and training."""
    if unknown := sorted(set(words) - hmms.units.keys()):
        raise ChavfError(f"there is no HMM for {', '.join(map(repr, unknown))}")
    units = tuple((unit, tuple(hmms.units[unit])) for unit in (*words, SILENCE, PAUSE) if unit in hmms.units)
    return _with_transitions(_transcript_topology(tuple(words), units), hmms)


@lru_cache(maxsize=4096)  # Every pass of training asks for the same transcripts.
def _transcript_topology(words: tuple[str, ...], units: tuple[tuple[str, tuple[int, ...]], ...]) -> Graph:
    return _topology(_chains(dict(units), Grammar.slots([[word] for word in words])), len(words), 0.0)


def _chains(units: Units, grammar: Grammar) -> list[Chain]:
    """List the links of a grammar with their HMM states, and add those of silence and the short pause."""
    links = [link for link in grammar.links if link[2] in units]
    if not links:
        raise ChavfError("no word of the grammar has an HMM")
    between = {source for source, _, _ in links} & {target for _, target, _ in links}
    fillers = [(j, j, SILENCE) for j in sorted({0, grammar.end})] + [(j, j, PAUSE) for j in sorted(between)]
    return [(*link, units[link[2]]) for link in links + fillers if link[2] in units]


def _topology(chains: Sequence[Chain], end: int, penalty: float) -> Graph:
    """Build a graph that has no transition probabilities yet."""
    sources, targets, units, members = zip(*chains, strict=True)
    states, column = np.unique([state for chain in members for state in chain], return_inverse=True)
    network = Network(
        first=np.cumsum([0, *map(len, members)]),
        source=np.array(sources),
        target=np.array(targets),
        weight=np.array([0.0 if unit in ("", SILENCE, PAUSE) else -penalty for unit in units], float),
        column=column,
        log_stay=np.empty(0),
        log_leave=np.empty(0),
        end=end,
    )
    return Graph(network, list(units), states)


def _with_transitions(topology: Graph, hmms: HmmSet) -> Graph:
    stay = hmms.stay[topology.states[topology.network.column]]
    network = topology.network._replace(log_stay=np.log(stay), log_leave=np.log1p(-stay))
    return topology._replace(network=network)
