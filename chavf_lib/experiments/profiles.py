"""How large a run is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """Sizes of a run.

    Attributes
    ----------
    simulated_speakers : in the simulated corpus; a real corpus is always used whole
    speaker_folds : of the protocol "speakers"
    gaussians : the most that a state may have
    passes : of Baum-Welch at each mixture size
    first_fold_only : test only the first fold
    """

    name: str
    simulated_speakers: int
    speaker_folds: int
    gaussians: int
    passes: int
    first_fold_only: bool = False


PROFILES = {
    profile.name: profile
    for profile in [
        Profile("smoke", simulated_speakers=6, speaker_folds=3, gaussians=1, passes=2, first_fold_only=True),
        Profile("default", simulated_speakers=24, speaker_folds=3, gaussians=2, passes=3),
        Profile("paper", simulated_speakers=162, speaker_folds=10, gaussians=9, passes=3),
    ]
}
