"""Which word sequences may be said, and the network of HMM states that says them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from chavf_lib.checks import whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.hmm.kernels import Network
from chavf_lib.hmm.model import PAUSE, SILENCE, HmmSet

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
    links = [link for link in grammar.links if link[2] in hmms.units]
    if not links:
        raise ChavfError("no word of the grammar has an HMM")
    between = {source for source, _, _ in links} & {target for _, target, _ in links}
    fillers = [(j, j, SILENCE) for j in sorted({0, grammar.end})] + [(j, j, PAUSE) for j in sorted(between)]
    links += [link for link in fillers if link[2] in hmms.units]
    return connect(hmms, [(*link, hmms.units[link[2]]) for link in links], grammar.end, penalty)


def connect(hmms: HmmSet, chains: Sequence[Chain], end: int, penalty: float) -> Graph:
    """The graph whose paths follow the chains from junction 0 to junction `end`."""
    sources, targets, units, members = zip(*chains, strict=True)
    nodes = np.array([state for chain in members for state in chain])
    states, column = np.unique(nodes, return_inverse=True)
    network = Network(
        first=np.cumsum([0, *map(len, members)]),
        source=np.array(sources),
        target=np.array(targets),
        weight=np.array([0.0 if unit in ("", SILENCE, PAUSE) else -penalty for unit in units], float),
        column=column,
        log_stay=np.log(hmms.stay[nodes]),
        log_leave=np.log1p(-hmms.stay[nodes]),
        end=end,
    )
    return Graph(network, list(units), states)


def expand_transcript(hmms: HmmSet, words: Sequence[str]) -> Graph:
    """The graph that says exactly these words."""
    if unknown := sorted(set(words) - set(hmms.units)):
        raise ChavfError(f"there is no HMM for {', '.join(map(repr, unknown))}")
    return expand(hmms, Grammar.slots([[word] for word in words]))
