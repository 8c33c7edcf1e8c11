"""Word accuracy, the difference between two accuracies, and how sure each is. See docs/method.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

# The least correlation that is assumed between the errors of two words of one speaker. Near 100% a few poorly
# read speakers make most errors, and a sample that has none of them would otherwise look too sure.
LEAST_CORRELATION = 0.02


class Estimate(NamedTuple):
    """A value, and the `low` and `high` ends of its 95% interval.

    Parameters
    ----------
    value, low, high : float
    """

    value: float
    low: float
    high: float


class _Mean(NamedTuple):
    """Credit as a share of the words, with the variances of that share."""

    share: float
    worst: float  # the share of the worst group
    groups: int
    between: float  # if only whole groups are independent
    within: float  # if all utterances are


def accuracy(credit: ArrayLike, words: ArrayLike, folds: Sequence[int], groups: Sequence[str]) -> Estimate:
    """Estimate 100 * credit / words, as the mean over folds, with Korn and Graubard's interval.

    That is the exact binomial interval of as many independent words as would be as uncertain as these are,
    given how much the groups differ and how few they are.

    Parameters
    ----------
    credit, words, folds, groups : one entry for each utterance
        Its N - S - D - I, its N, its fold, and its speaker or else its own name.

    Examples
    --------
    >>> [round(end, 1) for end in accuracy([1] * 35, [1] * 35, [0] * 35, list(map(str, range(35))))]
    [100.0, 89.3, 100.0]
    """
    mean = _mean(credit, words, folds, groups)
    floor = min(0, mean.worst)  # only insertions can take an accuracy under 0
    share = np.clip((mean.share - floor) / (1 - floor), 0, 1)
    variance, count = max(mean.between, mean.within) / (1 - floor) ** 2, float(np.sum(words))
    count /= 1 + LEAST_CORRELATION * (count / mean.groups - 1)
    if variance > 1e-12 and 0 < share < 1:
        count = min(count, share * (1 - share) / variance)
    low, high = 0.0, 1.0
    if mean.groups > 1:
        count *= (ndtri(0.975) / stdtrit(mean.groups - 1, 0.975)) ** 2
        right, wrong = count * share, count * (1 - share)
        low = betaincinv(right, wrong + 1, 0.025) if right > 1e-9 else 0.0
        high = betaincinv(right + 1, wrong, 0.975) if wrong > 1e-9 else 1.0
    return Estimate(*(float(100 * (floor + (1 - floor) * end)) for end in (share, low, high)))


def gain(difference: ArrayLike, words: ArrayLike, folds: Sequence[int], groups: Sequence[str]) -> Estimate:
    """Estimate a paired difference of accuracy in points, with Student's interval over the groups.

    Parameters
    ----------
    difference : one entry for each utterance
        One system's credit less the other's.
    words, folds, groups
        As for `accuracy`.
    """
    mean, margin = _mean(difference, words, folds, groups), np.inf
    if mean.groups > 1:
        # Few groups may agree by chance, so the interval is never narrower than that over utterances. That
        # one counts a word more for each side, as two systems that agreed so far need not always agree.
        alone = mean.within + 2 / float(np.sum(words)) ** 2
        margin = max(
            stdtrit(mean.groups - 1, 0.975) * np.sqrt(mean.between),
            stdtrit(len(groups) - 1, 0.975) * np.sqrt(alone),
        )
    most = 1 if abs(mean.share) <= 1 else 2 * abs(mean.share)  # more takes a system that inserts many words
    ends = np.clip([mean.share, mean.share - margin, mean.share + margin], -most, most)
    return Estimate(*(100 * ends).tolist())


def _mean(credit: ArrayLike, words: ArrayLike, folds: Sequence[int], groups: Sequence[str]) -> _Mean:
    weight = 1 / np.bincount(folds, words)[list(folds)]  # so that each fold counts alike
    earned, possible = weight * np.asarray(credit), weight * np.asarray(words)
    share, group = earned.sum() / possible.sum(), np.unique(groups, return_inverse=True)[1]
    residuals = (earned - share * possible) / possible.sum()
    between, within = (
        float(len(parts) / max(len(parts) - 1, 1) * np.sum(parts**2))
        for parts in (np.bincount(group, residuals), residuals)
    )
    worst = np.min(np.bincount(group, earned) / np.bincount(group, possible))
    return _Mean(float(share), float(worst), int(group.max()) + 1, between, within)
