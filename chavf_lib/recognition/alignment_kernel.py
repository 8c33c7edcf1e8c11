"""Classifying a word by its similarity to the training words, over every alignment in time (lesson 11).

The global alignment kernel is that of Cuturi, Vert, Birkenes and Matsui (2007).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from scipy.linalg import eigvalsh, solve

STEPS = 14  # every track is brought to so many
SHARPNESS = 6.0  # two steps at an angle a are alike by exp(SHARPNESS * (cos a - 1))
RIDGE = 0.05
MOST_EXAMPLES = 3000  # time grows with the square of their number, and then with the cube
_TILE = 32  # tracks a side, in the pairs that are aligned at once


def global_alignment(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compute the log of the global alignment kernel between each of some sequences and each of some others.

    The kernel is the sum, over all alignments in time, of the product of the aligned steps' similarities.

    Parameters
    ----------
    first, second : (A, T, D) and (B, U, D) arrays
        Sequences of unit vectors.

    Returns
    -------
    (A, B) array

    Examples
    --------
    >>> still = np.ones((1, 3, 1))
    >>> np.exp(global_alignment(still, still)).round().item()  # the paths through a 3 x 3 grid
    13.0
    """
    alike = second.reshape(-1, second.shape[2]) @ (SHARPNESS * first.reshape(-1, first.shape[2])).T
    alike -= SHARPNESS
    return _log_paths(np.exp(alike, out=alike).reshape(*second.shape[:2], *first.shape[:2]))


@njit(cache=True, nogil=True)
def _log_paths(alike: np.ndarray) -> np.ndarray:
    """From (B, U, A, T) similarities. A path reaches a cell from above, from the left or diagonally."""
    seconds, rows, firsts, columns = alike.shape
    logs, paths = np.empty((firsts, seconds)), np.empty(columns)
    for b in range(seconds):
        for a in range(firsts):
            paths[:] = 0
            for i in range(rows):
                diagonal, left = 0.0 if i else 1.0, 0.0
                for j in range(columns):
                    similarity, above = alike[b, i, a, j], paths[j]
                    paths[j] = left = similarity * (diagonal + above) + similarity * left
                    diagonal = above
            logs[a, b] = np.log(paths[-1])
    return logs


def resampling(frames: int, start: float, end: float) -> np.ndarray:
    """Make (STEPS, frames) weights that take evenly spaced steps from frame `start` to frame `end`."""
    places = np.clip(np.linspace(start, end, STEPS), 0, frames - 1)
    weights = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(frames)) / max(1, (end - start) / STEPS))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def fixed_length(track: np.ndarray, span: tuple[float, float] | None = None) -> np.ndarray:
    """Resample a (T, D) track, or a `span` of its frames, to (STEPS, 2, D) values and slopes."""
    slopes = np.gradient(track, axis=0) if len(track) > 1 else np.zeros_like(track)
    weights = resampling(len(track), *(span or (0, len(track) - 1)))
    return np.stack([weights @ track, weights @ slopes], axis=1)


@dataclass(frozen=True, eq=False)
class KernelClassifier:
    """Kernel ridge regression from sequences made by `fixed_length` to their classes.

    Attributes
    ----------
    mean, scale : (2, D) and (2, 1), which make the values and the slopes count alike
    examples : (N, STEPS, 2 D) the training sequences as unit vectors
    own : (N,) each one's `global_alignment` with itself
    unit : () the distance over which similarity falls by e
    duals : (N, classes)
    """

    ARRAYS = ("mean", "scale", "examples", "own", "unit", "duals")

    classes: Sequence[str]
    mean: np.ndarray
    scale: np.ndarray
    examples: np.ndarray
    own: np.ndarray
    unit: np.ndarray
    duals: np.ndarray

    @classmethod
    def trained(cls, sequences: Sequence[np.ndarray], labels: Sequence[str], decay: float) -> Self:
        """Fit to labelled sequences. Two at the mean distance have a similarity of exp(-decay)."""
        classes, numbers = np.unique(labels, return_inverse=True)
        kept = _fair_sample(numbers)
        stack, numbers = np.array([sequences[i] for i in kept]), numbers[kept]
        mean = stack.mean(axis=(0, 1))
        spread = np.sqrt(np.square(stack - mean).sum(axis=3, keepdims=True).mean(axis=(0, 1)))
        scale = 1 / np.where(spread > 0, spread, 1)
        examples = _directions(stack, mean, scale)
        logs = _all_pairs(examples)
        own = logs.diagonal().copy()
        distances = (own[:, None] + own) / 2 - logs
        unit = np.array(max(distances.mean() / decay, 1e-3))
        kernel = np.exp(-np.maximum(distances, 0) / unit)
        # Such a root of the kernel may have negative eigenvalues, near which the solution would explode.
        ridge = RIDGE - 2 * min(0, eigvalsh(kernel.astype(np.float32), subset_by_index=(0, 0))[0])
        targets = np.eye(len(classes))[numbers]
        duals = solve(kernel + ridge * np.eye(len(kernel)), targets - targets.mean(axis=0), assume_a="pos")
        return cls(classes.tolist(), mean, scale, examples, own, unit, duals)

    def scores(self, sequence: np.ndarray) -> np.ndarray:
        """Score each class: the regression's estimate of its probability, less its share of the examples."""
        new = _directions(sequence[None], self.mean, self.scale)
        distances = (global_alignment(new, new) + self.own) / 2 - global_alignment(new, self.examples)
        return np.exp(-np.maximum(distances[0], 0) / self.unit) @ self.duals

    def classify(self, sequence: np.ndarray) -> str:
        return self.classes[int(self.scores(sequence).argmax())]


def _fair_sample(classes: np.ndarray) -> np.ndarray:
    """Choose at most `MOST_EXAMPLES` indices, from each class in turn."""
    order, turn = np.random.default_rng(0).permutation(len(classes)), np.empty(len(classes))
    for number in np.unique(classes):
        members = order[classes[order] == number]
        turn[members] = np.arange(len(members))
    return np.sort(np.argsort(turn, kind="stable")[: max(MOST_EXAMPLES, classes.max() + 1)])


def _directions(sequences: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Only directions are compared, so that it does not matter how widely a speaker moves."""
    steps = ((sequences - mean) * scale).reshape(*sequences.shape[:2], -1)
    return steps / np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1e-6)


def _all_pairs(examples: np.ndarray) -> np.ndarray:
    logs = np.empty((len(examples), len(examples)))
    for row in range(0, len(examples), _TILE):
        for column in range(0, row + 1, _TILE):
            a, b = slice(row, row + _TILE), slice(column, column + _TILE)
            logs[a, b] = global_alignment(examples[a], examples[b])
            logs[b, a] = logs[a, b].T
    return logs
