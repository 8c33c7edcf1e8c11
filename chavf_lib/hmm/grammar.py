"""Which word sequences may be said, and the network of HMM states that says them."""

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
Chain = tuple[int, int, str, tuple[int, ...]]  # a link and its states; unit "" goes on with the unit before


@dataclass(frozen=True)
class Grammar:
    """Links (from junction, to junction, word). A sentence is a path from junction 0 to junction `end`.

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
        """Any number of the words, in any order."""
        return cls(tuple((0, 0, word) for word in sorted(set(words))), 0)

    @classmethod
    def slots(cls, choices: Sequence[Iterable[str]]) -> Self:
        """One word from each set, in turn."""
        return cls(tuple((i, i + 1, word) for i, words in enumerate(choices) for word in words), len(choices))

    @property
    def words(self) -> set[str]:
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
    units: list[str]  # of each link
    states: np.ndarray  # the state behind each column of the network's scores


def expand(hmms: HmmSet, grammar: Grammar, penalty: float = 0.0) -> Graph:
    """Put each word's states on its link, leaving out words that have no HMM.

    Silence is a link from the first or last junction back to itself, and the short pause one at any junction
    between words. So each may be skipped, or repeated. Entering a word costs `penalty`, in nats.
    """
    return connect(hmms, _chains(hmms.units, grammar), grammar.end, penalty)


def connect(hmms: HmmSet, chains: Sequence[Chain], end: int, penalty: float) -> Graph:
    """The graph whose paths follow the chains from junction 0 to junction `end`."""
    return _timed(_shape(chains, end, penalty), hmms)


def expand_transcript(hmms: HmmSet, words: Sequence[str]) -> Graph:
    """The graph that says exactly these words."""
    if unknown := sorted(set(words) - hmms.units.keys()):
        raise ChavfError(f"there is no HMM for {', '.join(map(repr, unknown))}")
    units = tuple((unit, tuple(hmms.units[unit])) for unit in (*words, SILENCE, PAUSE) if unit in hmms.units)
    return _timed(_transcript_shape(tuple(words), units), hmms)


@lru_cache(maxsize=4096)  # every pass of training asks for the same ones
def _transcript_shape(words: tuple[str, ...], units: tuple[tuple[str, tuple[int, ...]], ...]) -> Graph:
    return _shape(_chains(dict(units), Grammar.slots([[word] for word in words])), len(words), 0.0)


def _chains(units: Units, grammar: Grammar) -> list[Chain]:
    links = [link for link in grammar.links if link[2] in units]
    if not links:
        raise ChavfError("no word of the grammar has an HMM")
    between = {source for source, _, _ in links} & {target for _, target, _ in links}
    fillers = [(j, j, SILENCE) for j in sorted({0, grammar.end})] + [(j, j, PAUSE) for j in sorted(between)]
    return [(*link, units[link[2]]) for link in links + fillers if link[2] in units]


def _shape(chains: Sequence[Chain], end: int, penalty: float) -> Graph:
    """A graph without its transition probabilities."""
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


def _timed(shape: Graph, hmms: HmmSet) -> Graph:
    stay = hmms.stay[shape.states[shape.network.column]]
    return shape._replace(network=shape.network._replace(log_stay=np.log(stay), log_leave=np.log1p(-stay)))
