"""Counting word errors."""

from collections.abc import Sequence
from typing import NamedTuple

import kaldialign


class Errors(NamedTuple):
    """The number of words in a reference, and the errors that a hypothesis makes in them."""

    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def credit(self) -> int:
        """N - S - D - I, the numerator of HTK's word accuracy."""
        return self.words - self.substitutions - self.deletions - self.insertions


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    """Count the fewest edits that turn a reference into a hypothesis (lesson 05).

    Parameters
    ----------
    reference, hypothesis : sequence of str
        The words that were said, and those that were recognised.

    Examples
    --------
    >>> count_errors(["one", "two", "three"], ["one", "three", "three", "oh"])
    Errors(words=3, substitutions=1, deletions=0, insertions=1)
    """
    if not reference:
        return Errors(0, 0, 0, len(hypothesis))
    edits = kaldialign.edit_distance(list(reference), list(hypothesis))
    return Errors(len(reference), edits["sub"], edits["del"], edits["ins"])
