"""The classes that selection and LDA are fitted on: an HMM state for each training frame (Sui et al. 3.3)."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from chavf_lib.experiments.cache import Stage, stage
from chavf_lib.experiments.clips import Clip
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.features import dynamic_dct, dynamic_mfcc, from_hmm_rate, to_hmm_rate
from chavf_lib.hmm import Alignment, Lexicon, label_states
from chavf_lib.hmm.model import Units

DCT_COUNT = 13  # as many as there are MFCCs

States = int | Lexicon | None  # what gives a word its states: a number, its phones, or its length


class Labels(NamedTuple):
    """Each unit's states, and each clip's alignment: None if it is too short, or lacks the others' audio."""

    units: Units
    alignments: list[Alignment | None]
    source: str  # "audio" or "video"

    def frames(
        self, views: Sequence[Sequence[np.ndarray]], rate: float
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """From each clip's views: each view's frames over all the aligned clips, and their states."""
        aligned = [(one, found.states) for one, found in zip(views, self.alignments, strict=True) if found]
        joined = [np.concatenate(view) for view in zip(*(one for one, _ in aligned), strict=True)]
        return joined, np.concatenate([from_hmm_rate(path, rate, len(one[0])) for one, path in aligned])


def spelt(words: tuple[str, ...], states: States) -> tuple[str, ...]:
    """What a reader should find in some words: their phones, if it is made of phones."""
    return states.spell(words) if isinstance(states, Lexicon) else words


def labels_stage(clips: Sequence[Clip], states: States) -> Stage[Labels]:
    key = fingerprint(_label, repr([(clip.key, clip.words) for clip in clips]), states)
    return stage("labels", key, partial(_label, clips, states))


def _label(clips: Sequence[Clip], states: States) -> Labels:
    """Align by audio HMMs if every word is heard somewhere, and otherwise by HMMs on the gray DCT."""
    heard = {index: cepstra for index, clip in enumerate(clips) if (cepstra := clip.cepstra()) is not None}
    vocabulary = {word for clip in clips for word in clip.words}
    if 2 * len(heard) > len(clips) and vocabulary == {word for index in heard for word in clips[index].words}:
        source, tracks = "audio", {index: dynamic_mfcc(c) for index, c in heard.items()}
        activities = [track[:, 0] for track in tracks.values()]
    else:
        source, tracks = "video", {index: _moving_dct(clip) for index, clip in enumerate(clips)}
        activities = [
            np.log1p(np.linalg.norm(t[:, DCT_COUNT : 2 * DCT_COUNT], axis=1)) for t in tracks.values()
        ]
    transcripts = [clips[index].words for index in tracks]
    hmms, alignments = label_states(list(tracks.values()), transcripts, activities, states=states)
    aligned = dict(zip(tracks, alignments, strict=True))
    return Labels(hmms.units, [aligned.get(index) for index in range(len(clips))], source)


def _moving_dct(clip: Clip) -> np.ndarray:
    return to_hmm_rate(dynamic_dct(clip.mouth().at_rate(clip.rate).gray, DCT_COUNT), clip.rate)
