"""Multi-stream HMMs (Sui et al. Eq. 8)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.hmm.decoding import Alignment, viterbi
from chavf_lib.hmm.grammar import Grammar, expand
from chavf_lib.hmm.model import HmmSet


class Streams:
    """Two sets of HMMs with the same states, decoded as one at each of several `weights`.

    The first stream counts `weight`, and the second `1 - weight`, in the log emission scores, in the
    transition probabilities and in the penalty for a word. So 1 gives the first alone, and 0 the second.
    """

    def __init__(
        self,
        first: HmmSet,
        second: HmmSet,
        grammar: Grammar,
        weights: Sequence[float],
        penalties: tuple[float, float] = (0, 0),
    ) -> None:
        if first.units != second.units:
            raise ChavfError("streams must have the same units and states")
        if not len(weights) or not all(0 <= weight <= 1 for weight in weights):
            raise ChavfError(f"stream weights must lie from 0 to 1, not {weights!r}")
        self.first, self.second, self.weights = first, second, weights
        self._graphs = [
            expand(
                replace(first, stay=w * first.stay + (1 - w) * second.stay),
                grammar,
                w * penalties[0] + (1 - w) * penalties[1],
            )
            for w in weights
        ]

    def decode(self, first: np.ndarray, second: np.ndarray) -> list[Alignment]:
        """The likeliest sentence at each weight, given each stream's (T, D) features."""
        if len(first) != len(second):
            raise ChavfError(f"streams must be equally long, not {len(first)} and {len(second)} frames")
        states = self._graphs[0].states
        a, b = self.first.scores(first, states), self.second.scores(second, states)
        return [
            viterbi(graph, np.float32(w) * a + np.float32(1 - w) * b)
            for w, graph in zip(self.weights, self._graphs, strict=True)
        ]
