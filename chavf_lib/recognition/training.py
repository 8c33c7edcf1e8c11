"""The long steps of training. Only training utterances reach this code, so nothing else can be fitted to."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from sklearn.base import BaseEstimator

from chavf_lib.recognition.examples import Example
from chavf_lib.recognition.front_end import FrontEnd
from chavf_lib.recognition.labels import Labels, States, label_frames, time_segments
from chavf_lib.reduction import Cascade
from chavf_lib.reduction.cascade import fit_copy
from chavf_lib.reduction.rows import Rows


class Trainer:
    """Computes the long steps of one fit. An experiment wraps these methods, to share them among recipes."""

    def labels(self, examples: Sequence[Example], states: States, stream: str) -> Labels:
        """Find the HMM state of each frame. A trainer serves one fit, so it does this only once."""
        if not hasattr(self, "_labels"):
            self._labels = label_frames(examples, states, stream)
        return self._labels

    def usable_labels(self, front_end: FrontEnd, examples: Sequence[Example], states: States) -> Labels:
        """Label all the examples, and keep the labels of those that the front end can be trained on."""
        return self.labels(examples, states, front_end.aligned_by).of(usable(front_end, examples))

    def step(self, step: BaseEstimator, rows: Rows, classes: np.ndarray) -> BaseEstimator:
        """Fit a copy of one transformer."""
        return fit_copy(step, rows, classes)

    def cascade(
        self, front_end: FrontEnd, examples: Sequence[Example], states: States, segments: int | None
    ) -> Cascade:
        """Fit every transformer, on the frames' HMM states or else on time `segments` of each phrase."""
        kept = usable(front_end, examples)
        if segments:
            tables = front_end.tables(examples := list(compress(examples, kept)))
            classes = time_segments(tables[-1].pieces(), [one.words[0] for one in examples], segments)
        else:
            labels = self.usable_labels(front_end, examples, states)
            tables = front_end.tables(list(compress(compress(examples, kept), labels.alignments)))
            classes = labels.states(map(len, tables[0].pieces()), front_end.rate)
        return front_end.cascade.fitted(tables, classes, self.step)


def usable(front_end: FrontEnd, examples: Sequence[Example]) -> list[bool]:
    """Tell which examples can be trained on: all, or those with sound if the front end reads it."""
    return [example.has_sound or not front_end.needs_sound for example in examples]
