"""Holding out some training utterances, and choosing a setting on them."""

from collections.abc import Sequence
from statistics import median_low
from typing import TypeVar

import numpy as np

from chavf_lib.recognition.examples import Example

HELD_OUT = 5  # one training speaker in so many is held out
SEED = 0

Number = TypeVar("Number", int, float)


def deal(groups: Sequence[str], count: int | None) -> list[int]:
    """Deal groups into at most `count` folds at random, or one each, and give the fold of every member.

    Examples
    --------
    >>> deal(["Anna", "Ben", "Anna", "Cleo"], 2)
    [0, 0, 0, 1]
    """
    distinct = sorted(set(groups))
    order = np.random.default_rng(SEED).permutation(len(distinct)) % (count or len(distinct))
    fold_of = dict(zip(distinct, order.tolist(), strict=True))
    return [fold_of[group] for group in groups]


def in_order(names: Sequence[str]) -> list[str]:
    """Make a group of each name, which sorts by where the name first comes."""
    first: dict[str, int] = {}
    return [f"{first.setdefault(name, index):09}" for index, name in enumerate(names)]


def independent_folds(examples: Sequence[Example], count: int) -> list[int]:
    """Deal by speakers, or by utterances if there is one speaker. An augmented copy stays with its source."""
    speakers = [example.speaker for example in examples]
    return deal(speakers if len(set(speakers)) > 1 else in_order([one.name for one in examples]), count)


def held_out(examples: Sequence[Example]) -> list[bool]:
    """Tell which training utterances are set aside to choose a setting on."""
    return [fold == 0 for fold in independent_folds(examples, HELD_OUT)]


def best_of(settings: Sequence[Number], credit: np.ndarray) -> Number:
    """Give the setting that earned most credit; of several, the middle one."""
    return median_low(setting for setting, best in zip(settings, credit == credit.max(), strict=True) if best)
