"""Features of real video, at the paper's size."""

from itertools import count, product

import numpy as np

from chavf_lib.experiments import Experiment, open_experiment
from chavf_lib.experiments.experiment import Fold
from chavf_lib.features import from_hmm_rate, lbp_top

CLASSES = 330


def grid(root: str | None) -> Experiment:
    return open_experiment("grid", root, "paper")


def counts_and_states(experiment: Experiment, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """(frames, 3540) LBP-TOP counts, and one of 330 HMM states for each frame.

    GRID has no depth, so the second half is LBP-TOP at radius 2. One speaker has 60,000 frames, so each time
    that the clips run out, they are used again with the crop moved by a pixel.
    """
    clips = experiment.prepared.clips
    aligned = [
        pair for pair in zip(clips, experiment.labels(Fold(clips, [])).alignments, strict=True) if pair[1]
    ]
    table, states, done = np.empty((frames, 3540), np.uint8), np.empty(frames, int), 0
    for turn in count():
        moved = list(product((0, 1, -1), repeat=2))[turn % 9]
        for clip, found in aligned:
            video = np.roll(clip.mouth().gray, moved, axis=(1, 2))[: frames - done]
            table[done : done + len(video)] = np.hstack([lbp_top(video), lbp_top(video, 2, 2)])
            states[done : done + len(video)] = from_hmm_rate(found.states, clip.rate, len(video)) % CLASSES
            if (done := done + len(video)) == frames:
                return table, states
