"""Multi-stream HMMs (Sui et al. Eq. 8)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chavf_lib.errors import ChavfError
from chavf_lib.hmm.decoding import Alignment, viterbi
from chavf_lib.hmm.grammar import Grammar, expand
from chavf_lib.hmm.model import HmmSet


class Streams:
    """A two-stream HMM, decoded at each of several stream weights (Sui et al. Eq. 8, lesson 07).

    The first stream has the weight w and the second 1 - w, in the log emission scores, the transition
    probabilities and the insertion penalty. So 1 gives the first stream alone, and 0 the second.

    Parameters
    ----------
    first, second : HmmSet
        The HMMs of each stream. They must have the same units and states.
    grammar : Grammar
    weights : sequence of float
        The values of w to decode at, from 0 to 1.
    penalties : (float, float)
        The word insertion penalty of each stream, in nats.

    Examples
    --------
    >>> from chavf_lib.hmm import from_labels
    >>> x = np.array([[0.0], [1], [0], [8], [9], [8]])
    >>> hmms = from_labels({"m": (0,), "ah": (1,)}, [x], [np.arange(6) // 3]).hmms
    >>> streams = Streams(hmms, hmms, Grammar.slots([["m", "ah"]]), weights=[1, 0])
    >>> [path.words for path in streams.decode(x[:3], x[3:])]
    [('m',), ('ah',)]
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
        """Find the likeliest sentence at each weight, given the (T, D) features of each stream."""
        if len(first) != len(second):
            raise ChavfError(f"streams must be equally long, not {len(first)} and {len(second)} frames")
        states = self._graphs[0].states
        a, b = self.first.scores(first, states), self.second.scores(second, states)
        return [
            viterbi(graph, np.float32(w) * a + np.float32(1 - w) * b)
            for w, graph in zip(self.weights, self._graphs, strict=True)
        ]
