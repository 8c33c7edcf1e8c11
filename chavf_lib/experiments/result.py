"""The outcome of cross-validating one recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chavf_lib.corpora import Utterance
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.scoring import Errors, Estimate, estimate


@dataclass(frozen=True)
class Missing:
    """In place of a result that a corpus cannot give, with a `reason` such as "needs depth"."""

    reason: str

    def gain_over(self, other: "Result | Missing") -> "Missing":
        return self


class Trial(NamedTuple):
    """A test utterance, the words or phones said in it, and those read."""

    utterance: Utterance
    fold: int
    said: tuple[str, ...]
    read: tuple[str, ...]
    errors: Errors


@dataclass(frozen=True, eq=False)
class Result:
    """`dimension` is that of the recogniser's input; `rejected` gives each unused recording's reason."""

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
        return self._estimate([trial.errors.credit for trial in self.trials])

    def gain_over(self, other: "Result | Missing") -> Estimate | Missing:
        """Points of accuracy more than `other`, with an interval from the differences on each utterance."""
        return mean_gain([self], [other])

    @property
    def resampled(self) -> str:
        """What the intervals resample: "speakers", or "utterances" where only one speaker was tested."""
        return "speakers" if len({trial.utterance.speaker for trial in self.trials}) > 1 else "utterances"

    @property
    def folds(self) -> int:
        return len({trial.fold for trial in self.trials})

    @property
    def errors(self) -> Errors:
        return Errors(*np.sum([trial.errors for trial in self.trials], axis=0).tolist())

    @property
    def groups(self) -> list[str]:
        """For each trial, the speaker or utterance that is resampled."""
        by_speaker = self.resampled == "speakers"
        return [trial.utterance.speaker if by_speaker else trial.utterance.name for trial in self.trials]

    def _estimate(self, credit: Sequence[float]) -> Estimate:
        words = [trial.errors.words for trial in self.trials]
        return estimate(credit, words, [trial.fold for trial in self.trials], self.groups)


def mean_gain(ours: Sequence[Result | Missing], theirs: Sequence[Result | Missing]) -> Estimate | Missing:
    """The mean accuracy of some results less that of others, with an interval paired on each utterance."""
    results = [result for result in (*ours, *theirs) if isinstance(result, Result)]
    if len(results) < len(ours) + len(theirs):
        return next(result for result in (*ours, *theirs) if isinstance(result, Missing))
    if len({tuple((t.utterance.name, t.fold) for t in result.trials) for result in results}) > 1:
        raise ChavfError("results can be compared only on the same utterances and folds")
    credit = np.array([[trial.errors.credit for trial in result.trials] for result in results])
    return results[0]._estimate(credit[: len(ours)].mean(axis=0) - credit[len(ours) :].mean(axis=0))
