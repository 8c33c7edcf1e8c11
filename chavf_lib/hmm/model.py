"""A set of left-to-right HMMs whose states emit by diagonal Gaussian mixtures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from chavf_lib.checks import finite_array
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import kernels

SILENCE, PAUSE = "<sil>", "<sp>"
_BLOCK = 2**21  # Gaussians times frames that are scored at once

Units = Mapping[str, tuple[int, ...]]


def word_units(sizes: Mapping[str, int]) -> dict[str, tuple[int, ...]]:
    """Number the states of words with the given sizes, after 5 of silence.

    The short pause shares the middle 3 states of silence, since many corpora have too few pauses to
    train their own.

    Examples
    --------
    >>> word_units({"oh": 2})
    {'<sil>': (0, 1, 2, 3, 4), '<sp>': (1, 2, 3), 'oh': (5, 6)}
    """
    units: dict[str, tuple[int, ...]] = {SILENCE: (0, 1, 2, 3, 4), PAUSE: (1, 2, 3)}
    used = 5
    for word, size in sorted(sizes.items()):
        units[word] = tuple(range(used, used + size))
        used += size
    return units


class Emissions(NamedTuple):
    """State log-likelihoods, with the working that training needs again."""

    scores: np.ndarray  # (T, states)
    gaussians: np.ndarray  # (T, Gaussians) log of weight times density
    places: np.ndarray  # (states, M) each Gaussian's column in `gaussians`, or -1
    powers: np.ndarray  # (T, 2 D + 1) 1, z and z squared, for z = features - centre


@dataclass(frozen=True, eq=False)
class HmmSet:
    """S states with up to M Gaussians in D dimensions, and the units (words, silence) that chain them.

    Attributes
    ----------
    units : the states of each unit, in order; units may share states
    stay : (S,) probability of staying for another frame; otherwise the path moves on by one state
    weights : (S, M); a state with fewer Gaussians has zeros at the end
    means, variances : (S, M, D)
    """

    units: Units
    stay: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def __post_init__(self) -> None:
        # The kernels check no index, so all that they rely on is checked here.
        shape = finite_array("means", self.means, ("states", "Gaussians", "values")).shape
        if (self.stay.shape, self.weights.shape, self.variances.shape) != (shape[:1], shape[:2], shape):
            raise ChavfError("stay, weights, means and variances must have shapes (S,), (S, M) and (S, M, D)")
        used = self.weights > 0
        if not used[:, 0].all() or (used[:, 1:] > used[:, :-1]).any():
            raise ChavfError("each state's weights must be positive, with any zeros at the end")
        if not ((self.stay > 0) & (self.stay < 1)).all() or not (self.variances > 0).all():
            raise ChavfError("stay must lie between 0 and 1, and variances must be positive")
        if not all(states and 0 <= min(states) <= max(states) < shape[0] for states in self.units.values()):
            raise ChavfError(f"each unit must list some of the {shape[0]} states")

    @cached_property
    def centre(self) -> np.ndarray:
        """Taken from the features first, so that float32 sums of squares do not cancel."""
        return self.means[:, 0].mean(axis=0).astype(np.float32)

    def scores(self, features: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """(T, states) float32 log-likelihood of each frame of (T, D) features; by default in every state."""
        powers = self._powers(features)
        coefficients, layers, columns, _ = self._layout(
            np.arange(len(self.stay)) if states is None else states
        )
        blocks = np.array_split(powers, ceil(len(powers) * len(coefficients.T) / _BLOCK))
        return np.concatenate([kernels.mix(block @ coefficients, layers, columns) for block in blocks])

    def scores_in_beam(
        self, features: np.ndarray, states: np.ndarray, network: kernels.Network, beam: float
    ) -> np.ndarray:
        """`scores`, but only where a path through the network is within `beam` nats of the best so far."""
        sizes = np.count_nonzero(self.weights, axis=1)
        return kernels.scores_in_beam(
            network, self._powers(features), self._coefficients, states, sizes, beam
        )

    def emissions(self, features: np.ndarray, states: np.ndarray) -> Emissions:
        """Score some states by one matrix product: a log Gaussian is linear in 1, z and z squared."""
        powers, (coefficients, layers, columns, places) = self._powers(features), self._layout(states)
        gaussians = powers @ coefficients
        return Emissions(kernels.mix(gaussians, layers, columns), gaussians, places, powers)

    def _powers(self, features: np.ndarray) -> np.ndarray:
        features = finite_array("features", features, ("frames", "values"))
        size = len(self.centre)
        if features.shape[1] != size:
            raise ChavfError(f"these HMMs take {size} values a frame, not {features.shape[1]}")
        z = (features - self.centre).astype(np.float32, copy=False)
        return np.hstack([np.ones((len(z), 1), np.float32), z, z * z])

    def _layout(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Their coefficients in the order that `kernels.mix` takes, its other arguments, and `places`."""
        last = vars(self).get("_last")  # utterances in a row often need the same states
        if last and np.array_equal(last[0], states):
            return last[1]
        used = self.weights[states] > 0
        fullest_first = np.argsort(-used.sum(axis=1), kind="stable")
        layer, rank = np.nonzero(used[fullest_first].T)
        places = np.full(used.shape, -1)
        places[fullest_first[rank], layer] = np.arange(len(layer))
        layout = (
            self._coefficients[states[fullest_first[rank]], layer].T,
            np.bincount(layer),
            fullest_first,
            places,
        )
        vars(self)["_last"] = states.copy(), layout
        return layout

    @cached_property
    def _coefficients(self) -> np.ndarray:
        means = self.means - self.centre
        constant = -0.5 * (np.log(2 * np.pi * self.variances) + means**2 / self.variances).sum(axis=2)
        constant += np.log(np.where(self.weights > 0, self.weights, 1))
        return np.dstack([constant, means / self.variances, -0.5 / self.variances]).astype(np.float32)
