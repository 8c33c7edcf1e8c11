"""A lip reader whose words are phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.views import Views
from chavf_lib.features import HMM_RATE, from_hmm_rate, mean_normalise, to_hmm_rate, with_deltas
from chavf_lib.hmm import Alignment, Triphones
from chavf_lib.hmm.decoding import viterbi
from chavf_lib.hmm.grammar import Graph
from chavf_lib.mouth import Mouth, VideoFile
from chavf_lib.mouth.box import boxed_mouth


@dataclass(frozen=True, eq=False)
class PhoneReader(LipReader):
    """`graph` is its loop over phones, and `triphones` their tying, if they have context."""

    graph: Graph
    triphones: Triphones | None

    def crop(self, video: Path | str) -> Mouth:
        return boxed_mouth(VideoFile(video))

    def observe(self, views: Views) -> np.ndarray:
        count = len(self.features)
        return phone_observations(self.cascade.transform(views[:count]), self.rate, views[count:])

    def _decode(self, views: Views) -> Alignment:
        return viterbi(self.graph, self.hmms.scores(self.observe(views), self.graph.states))


def phone_observations(reduced: np.ndarray, rate: float, heard: Sequence[np.ndarray]) -> np.ndarray:
    """Reduced features at 100 a second with their deltas, then any that were heard (Ahmad et al. 4.1).

    The paper interpolates the pictures. All that follows is linear, so doing it here gives the same. It does
    not say that it removes each utterance's mean, but without that a new speaker is read at chance.
    """
    seen = with_deltas(to_hmm_rate(mean_normalise(reduced), rate))
    return np.hstack([seen, *(from_hmm_rate(sound, HMM_RATE, len(seen)) for sound in heard)])
