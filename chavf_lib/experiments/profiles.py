"""How large a run is."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np


@dataclass(frozen=True)
class Profile:
    """The sizes of a run.

    Parameters
    ----------
    name : str
    simulated_speakers : int
        The size of the simulated corpus. A real corpus is always used whole.
    speaker_folds : int
        The number of folds by speakers, on word strings.
    gaussians, passes : int
        The most Gaussians a state, and the passes of Baum-Welch at each size, unless a recipe gives its own.
    curve_points : int
        The most points on a curve of accuracy against dimension.
    curve_words : int
        Such a curve uses only the first folds that together test so many words.
    first_fold_only : bool
        Test only the first fold.
    """

    name: str
    simulated_speakers: int
    speaker_folds: int
    gaussians: int
    passes: int
    curve_points: float = inf
    curve_words: float = inf
    first_fold_only: bool = False

    def points(self, sweep: Sequence[int]) -> list[int]:
        """Choose the values of a full sweep that this profile tries.

        Examples
        --------
        >>> PROFILES["default"].points(range(10, 311, 20))
        [10, 110, 210, 310]
        """
        return [
            sweep[round(i)] for i in np.linspace(0, len(sweep) - 1, int(min(self.curve_points, len(sweep))))
        ]

    def departures(self) -> str:
        """Say how a run of this size differs from Sui et al.'s."""
        changes = {
            f"at most {self.gaussians} Gaussian(s) a state, not 9": self.gaussians != 9,
            f"{self.speaker_folds} speaker folds of word strings, not 10": self.speaker_folds != 10,
            "only the first fold is tested": self.first_fold_only,
            f"{self.curve_points} points a curve, on the first fold(s)": self.curve_points < inf,
            f"{self.simulated_speakers} speakers if simulated, not 162": self.simulated_speakers != 162,
        }
        listed = "; ".join(text for text, differs in changes.items() if differs)
        return f"Profile {self.name} " + (
            f"departs from the paper: {listed}." if listed else "has the paper's sizes."
        )


PROFILES = {
    profile.name: profile
    for profile in [
        Profile("smoke", 6, 3, gaussians=1, passes=2, curve_points=2, first_fold_only=True),
        Profile("default", 24, 3, gaussians=2, passes=3, curve_points=4, curve_words=300),
        Profile("paper", 162, 10, gaussians=9, passes=3),
    ]
}
