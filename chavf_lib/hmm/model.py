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
_BLOCK = 2**21  # the number of Gaussians times the number of frames that are scored at once

Units = Mapping[str, tuple[int, ...]]


def word_units(sizes: Mapping[str, int]) -> dict[str, tuple[int, ...]]:
    """Number the states of whole-word HMMs, after the 5 states of silence (Sui et al. 4.1.1, lesson 03).

    The short pause shares the middle 3 states of silence, since many corpora have too few pauses to
    train their own.

    Parameters
    ----------
    sizes : mapping of str to int
        The number of states of each word.

    Returns
    -------
    dict of str to tuple of int
        The states of each unit, as `HmmSet` and `from_labels` take them.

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
    """The log-likelihoods of some states, with the intermediate results that Baum-Welch needs."""

    scores: np.ndarray  # (T, states)
    gaussians: np.ndarray  # (T, Gaussians) log of weight times density
    places: np.ndarray  # (states, M) each Gaussian's column in `gaussians`, or -1
    powers: np.ndarray  # (T, 2 D + 1) 1, z and z squared, for z = features - centre


@dataclass(frozen=True, eq=False)
class HmmSet:
    """Left-to-right HMMs that share S states, each a mixture of up to M diagonal Gaussians (lesson 03).

    Parameters
    ----------
    units : mapping of str to tuple of int
        The states of each word, phone or silence, in order. Units may share states.
    stay : ndarray, shape (S,)
        The self-loop probability of each state. Otherwise the path moves on by one state.
    weights : ndarray, shape (S, M)
        The mixture weights. A state with fewer than M Gaussians has zeros at the end.
    means, variances : ndarray, shape (S, M, D)

    Examples
    --------
    >>> ones = np.ones((1, 1, 1))
    >>> hmms = HmmSet({"ah": (0,)}, np.array([0.9]), ones[0], means=0 * ones, variances=ones)
    >>> round(hmms.scores(np.zeros((1, 1))).item(), 3)
    -0.919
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
        """A (D,) vector subtracted from the features first, to keep float32 sums of squares accurate."""
        return self.means[:, 0].mean(axis=0).astype(np.float32)

    def scores(self, features: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """Return the (T, states) float32 log-likelihoods of (T, D) features in `states`, by default all."""
        powers = self._powers(features)
        coefficients, layers, columns, _ = self._layout(
            np.arange(len(self.stay)) if states is None else states
        )
        blocks = np.array_split(powers, ceil(len(powers) * len(coefficients.T) / _BLOCK))
        return np.concatenate([kernels.mix(block @ coefficients, layers, columns) for block in blocks])

    def scores_in_beam(
        self, features: np.ndarray, states: np.ndarray, network: kernels.Network, beam: float
    ) -> np.ndarray:
        """Compute `scores` only where a path in the network is within `beam` nats of the best so far."""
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
        """Return 1, z and z squared for each frame, where z is the features less `centre`."""
        features = finite_array("features", features, ("frames", "values"))
        size = len(self.centre)
        if features.shape[1] != size:
            raise ChavfError(f"these HMMs take {size} values a frame, not {features.shape[1]}")
        z = (features - self.centre).astype(np.float32, copy=False)
        return np.hstack([np.ones((len(z), 1), np.float32), z, z * z])

    def _layout(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Arrange the states' Gaussians for `kernels.mix`, as coefficients, layers, columns and places."""
        last = vars(self).get("_last")  # utterances in a row often need the same states
        if last and np.array_equal(last[0], states):
            return last[1]
        used = self.weights[states] > 0
        largest_first = np.argsort(-used.sum(axis=1), kind="stable")
        layer, rank = np.nonzero(used[largest_first].T)
        places = np.full(used.shape, -1)
        places[largest_first[rank], layer] = np.arange(len(layer))
        layout = (
            self._coefficients[states[largest_first[rank]], layer].T,
            np.bincount(layer),
            largest_first,
            places,
        )
        vars(self)["_last"] = states.copy(), layout
        return layout

    @cached_property
    def _coefficients(self) -> np.ndarray:
        """The (S, M, 2 D + 1) factors that turn `_powers` into each Gaussian's weighted log density."""
        means = self.means - self.centre
        constant = -0.5 * (np.log(2 * np.pi * self.variances) + means**2 / self.variances).sum(axis=2)
        constant += np.log(np.where(self.weights > 0, self.weights, 1))
        return np.dstack([constant, means / self.variances, -0.5 / self.variances]).astype(np.float32)
