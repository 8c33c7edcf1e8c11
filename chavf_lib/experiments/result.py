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
    """One test utterance and what was read in it."""

    utterance: Utterance
    fold: int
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
        if isinstance(other, Missing):
            return other
        if [(t.utterance.name, t.fold) for t in self.trials] != [
            (t.utterance.name, t.fold) for t in other.trials
        ]:
            raise ChavfError("results can be compared only on the same utterances and folds")
        pairs = zip(self.trials, other.trials, strict=True)
        return self._estimate([ours.errors.credit - theirs.errors.credit for ours, theirs in pairs])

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

    def _estimate(self, credit: Sequence[int]) -> Estimate:
        by_speaker = self.resampled == "speakers"
        groups = [trial.utterance.speaker if by_speaker else trial.utterance.name for trial in self.trials]
        words = [trial.errors.words for trial in self.trials]
        return estimate(credit, words, [trial.fold for trial in self.trials], groups)
