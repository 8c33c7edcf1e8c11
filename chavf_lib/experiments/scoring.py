"""Word accuracy, and how sure it is."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple, TypeVar

import kaldialign
import numpy as np
from scipy.special import ndtr, stdtrit

RESAMPLES = 4000
FEWEST_RESAMPLED = 5  # no resample leaves the groups' range, and that of 2 misses the truth half the time
SEED = 0

Number = TypeVar("Number", int, float)


class Errors(NamedTuple):
    """Counts for one utterance."""

    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def credit(self) -> int:
        """N - S - D - I, the numerator of HTK's word accuracy."""
        return self.words - self.substitutions - self.deletions - self.insertions


def count_errors(said: Sequence[str], read: Sequence[str]) -> Errors:
    """The fewest edits that turn what was said into what was read.

    Examples
    --------
    >>> count_errors(["one", "two", "three"], ["one", "three", "three", "oh"])
    Errors(words=3, substitutions=1, deletions=0, insertions=1)
    """
    edits = kaldialign.edit_distance(list(said), list(read))
    return Errors(len(said), edits["sub"], edits["del"], edits["ins"])


def best_of(settings: Sequence[Number], credit: np.ndarray) -> Number:
    """The setting that earned most; of several, the middle one."""
    return median_low(setting for setting, best in zip(settings, credit == credit.max(), strict=True) if best)


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def estimate(
    credit: Sequence[float], words: Sequence[int], folds: Sequence[int], groups: Sequence[str]
) -> Estimate:
    """100 * credit / words, averaged over folds, with an interval from resampling whole groups.

    Each argument has one entry for each utterance. A plain percentile interval is too narrow for a few
    groups, so the percentiles are widened as Student's t widens a normal interval. Under five groups get
    Student's own interval. With one group the interval is unknown, and given as NaN.
    """
    weight = 1 / np.bincount(folds, words)[list(folds)]
    group = np.unique(groups, return_inverse=True)[1]
    earned, possible = np.bincount(group, weight * credit), np.bincount(group, weight * words)
    value, n = float(100 * earned.sum() / possible.sum()), len(earned)
    if n < 2:
        return Estimate(value, np.nan, np.nan)
    if n < FEWEST_RESAMPLED:
        error = np.std(100 * earned - value * possible, ddof=1) / possible.mean() / np.sqrt(n)
        margin = float(stdtrit(n - 1, 0.975) * error)
        return Estimate(value, value - margin, min(value + margin, max(value, 100.0)))
    rng = np.random.default_rng(SEED)
    draws = (rng.integers(n, size=(100, n)) for _ in range(RESAMPLES // 100))
    means = [100 * earned[draw].sum(axis=1) / possible[draw].sum(axis=1) for draw in draws]
    tail = ndtr(np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.025))
    low, high = np.quantile(means, [tail, 1 - tail])
    return Estimate(value, float(low), float(high))
