"""The outcome of testing one recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from chavf_lib.corpora import Utterance
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.scoring import Estimate, accuracy, gain
from chavf_lib.recognition.word_errors import Errors


@dataclass(frozen=True)
class Missing:
    """Stands in the place of a result that a corpus cannot give.

    Parameters
    ----------
    reason : str
        Such as "needs depth".
    """

    reason: str

    def gain_over(self, other: "Result | Missing") -> "Missing":
        return self


class Trial(NamedTuple):
    """A test utterance, its fold, the words or phones that were said in it, and those recognised."""

    utterance: Utterance
    fold: int
    reference: tuple[str, ...]
    hypothesis: tuple[str, ...]
    errors: Errors


@dataclass(frozen=True, eq=False)
class Result:
    """What a recipe recognised in each test utterance, and the scores that follow.

    Parameters
    ----------
    recipe, modality, protocol : str
    dimension : int
        The length of the vectors that the recogniser modelled.
    trials : list of Trial
    rejected : dict
        The reason for each recording that could not be used.
    notes : list of str
        What was wrong with the others, and what training could not estimate.
    """

    recipe: str
    modality: str
    dimension: int
    protocol: str
    trials: list[Trial] = field(repr=False)
    rejected: dict[str, str] = field(repr=False)
    notes: list[str] = field(repr=False)

    @cached_property
    def accuracy(self) -> Estimate:
        """Word accuracy in percent, as the mean over folds, and its 95% interval."""
        return accuracy([trial.errors.credit for trial in self.trials], *self._design())

    def gain_over(self, other: "Result | Missing") -> Estimate | Missing:
        """Give the points of accuracy more than `other`, with an interval paired on each utterance."""
        return mean_gain([self], [other])

    def only(self, wanted: Callable[[Trial], bool]) -> Self:
        """Give the result on the trials for which `wanted` is true."""
        return replace(self, trials=list(filter(wanted, self.trials)))

    @property
    def resampled(self) -> str:
        """What the intervals take as independent: "speakers", or "utterances" if one speaker was tested."""
        return "speakers" if len({trial.utterance.speaker for trial in self.trials}) > 1 else "utterances"

    @property
    def folds(self) -> int:
        return len({trial.fold for trial in self.trials})

    @property
    def errors(self) -> Errors:
        return Errors(*np.sum([trial.errors for trial in self.trials], axis=0).tolist())

    @property
    def groups(self) -> list[str]:
        """The speaker of each trial, or its utterance, as `resampled` says."""
        by_speaker = self.resampled == "speakers"
        return [trial.utterance.speaker if by_speaker else trial.utterance.name for trial in self.trials]

    def _design(self) -> tuple[list[int], list[int], list[str]]:
        return [t.errors.words for t in self.trials], [t.fold for t in self.trials], self.groups


def mean_gain(ours: Sequence[Result | Missing], theirs: Sequence[Result | Missing]) -> Estimate | Missing:
    """Give the mean accuracy of some results less that of others, with an interval paired on each utterance.

    Parameters
    ----------
    ours, theirs : list of Result
        All on the same utterances and folds. If one is `Missing`, so is the gain.

    Examples
    --------
    >>> mean_gain([Missing("needs depth")], [Missing("needs audio")])
    Missing(reason='needs depth')
    """
    results = [result for result in (*ours, *theirs) if isinstance(result, Result)]
    if len(results) < len(ours) + len(theirs):
        return next(result for result in (*ours, *theirs) if isinstance(result, Missing))
    if len({tuple((t.utterance.name, t.fold) for t in result.trials) for result in results}) > 1:
        raise ChavfError("results can be compared only on the same utterances and folds")
    credit = np.array([[trial.errors.credit for trial in result.trials] for result in results])
    return gain(credit[: len(ours)].mean(axis=0) - credit[len(ours) :].mean(axis=0), *results[0]._design())
