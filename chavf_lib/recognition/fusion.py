"""Two readers as the streams of one multi-stream HMM (Sui et al. Eq. 8, lessons 07 and 09)."""

from collections.abc import Sequence

import numpy as np

from chavf_lib.features import HMM_RATE, from_hmm_rate
from chavf_lib.hmm import Alignment, Streams
from chavf_lib.recognition.kernel import rescore
from chavf_lib.recognition.reader import LipReader

#: The weights of the first stream that are tried.
WEIGHTS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1)


class MultiStream:
    """Decodes with two readers at once, at each of some `weights` of the first; the second has the rest.

    Both must have HMMs with the same states, which they do if they were trained on the same utterances.
    """

    def __init__(self, first: LipReader, second: LipReader, weights: Sequence[float] = WEIGHTS) -> None:
        self.first, self.second, self.weights = first.hmm_recogniser(), second.hmm_recogniser(), weights
        penalties = self.first.penalty_, self.second.penalty_
        self._streams = Streams(self.first.hmms_, self.second.hmms_, second.grammar_, weights, penalties)

    def decode(self, first: np.ndarray, second: np.ndarray) -> list[Alignment]:
        """Find the likeliest words at each weight, given each reader's (T, D) track of one utterance."""
        timing = self.second.observe(second)  # sound and video may end a few frames apart
        found = self._streams.decode(from_hmm_rate(self.first.observe(first), HMM_RATE, len(timing)), timing)
        a, b = self.first.scorer(first), self.second.scorer(second)
        return [
            rescore(
                one, lambda word: self.second.rivals(word) or self.first.rivals(word), [(w, a), (1 - w, b)]
            )
            for one, w in zip(found, self.weights, strict=True)
        ]
