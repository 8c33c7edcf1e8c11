"""The classes that selection and LDA are fitted on: an HMM state for each training frame (Sui et al. 3.3)."""

from collections.abc import Iterable, Sequence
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
        aligned = [one for one, found in zip(views, self.alignments, strict=True) if found]
        joined = [np.concatenate(view) for view in zip(*aligned, strict=True)]
        return joined, self.states([len(one[0]) for one in aligned], rate)

    def states(self, lengths: Iterable[int], rate: float) -> np.ndarray:
        """The state of every frame of the aligned clips, which have these `lengths` at `rate`."""
        aligned = zip(filter(None, self.alignments), lengths, strict=True)
        return np.concatenate([from_hmm_rate(found.states, rate, length) for found, length in aligned])


def spelt(words: tuple[str, ...], states: States) -> tuple[str, ...]:
    """What a reader should find in some words: their phones, if it is made of phones."""
    return states.spell(words) if isinstance(states, Lexicon) else words


def time_segments(tracks: Iterable[np.ndarray], phrases: Sequence[str], segments: int) -> np.ndarray:
    """Classes that need no HMM: each frame's phrase, and which of its `segments` the frame is in.

    Segments hold equal shares of the movement in a (T, D) track, so that a pause takes up few of them.

    Examples
    --------
    >>> time_segments([np.array([[0], [0], [0], [1], [2], [3]])], ["hello"], 2).tolist()
    [0, 0, 0, 0, 1, 1]
    """
    classes = []
    for track, phrase in zip(tracks, np.unique(phrases, return_inverse=True)[1], strict=True):
        steps = np.pad(np.diff(track.astype(np.float32), axis=0), [(1, 1), (0, 0)])
        movement = np.linalg.norm(steps[1:] + steps[:-1], axis=1).astype(float) + 1e-6
        progress = (movement.cumsum() - movement / 2) / movement.sum()
        classes.append(phrase * segments + (progress * segments).astype(int))
    return np.concatenate(classes)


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
