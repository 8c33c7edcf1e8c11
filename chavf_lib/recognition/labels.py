"""The classes that selection and LDA are fitted on: an HMM state for each training frame (Sui et al. 3.3)."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from chavf_lib.features import (
    dynamic_dct,
    dynamic_mfcc,
    from_hmm_rate,
    mean_normalise,
    to_hmm_rate,
    with_deltas,
)
from chavf_lib.hmm import Alignment, Lexicon, label_states
from chavf_lib.hmm.model import Units
from chavf_lib.recognition.examples import Example
from chavf_lib.reduction import ScaledPCA

STATIC = 13  # values a frame that the aligning HMMs read, before deltas: as many as there are MFCCs

States = int | Lexicon | None  # what gives a word its states: a number, its phones, or its length


class Labels(NamedTuple):
    """The forced alignments of some training utterances.

    Attributes
    ----------
    units : dict
        The states of each word, and of silence.
    alignments : list of Alignment or None
        One for each utterance; None if it is too short for its words, or lacks the sound that others have.
    source : str
        What was aligned: "audio", "video" or "features".
    """

    units: Units
    alignments: list[Alignment | None]
    source: str

    def states(self, lengths: Iterable[int], rate: float) -> np.ndarray:
        """Give the state of every frame of the aligned utterances, which have these `lengths` at `rate`."""
        aligned = zip(filter(None, self.alignments), lengths, strict=True)
        return np.concatenate([from_hmm_rate(found.states, rate, length) for found, length in aligned])

    def frames(
        self, examples: Sequence[Example], track: Callable[[Example], np.ndarray], rate: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Join the `track` of every aligned example, and give those frames with the state of each."""
        tracks = list(map(track, compress(examples, self.alignments)))
        return np.concatenate(tracks), self.states(map(len, tracks), rate)

    def of(self, kept: Iterable[bool]) -> Self:
        """Keep the alignments of only some utterances."""
        return self._replace(alignments=list(compress(self.alignments, kept)))


def label_frames(examples: Sequence[Example], states: States, stream: str = "gray") -> Labels:
    """Align by audio HMMs if most utterances and all words have sound, and otherwise by HMMs on `stream`."""
    heard = {index: c for index, example in enumerate(examples) if (c := example.cepstra()) is not None}
    vocabulary = {word for example in examples for word in example.words}
    if 2 * len(heard) > len(examples) and vocabulary == {word for i in heard for word in examples[i].words}:
        source, tracks = "audio", {index: dynamic_mfcc(cepstra) for index, cepstra in heard.items()}
        activities = [track[:, 0] for track in tracks.values()]
    else:
        source, tracks = "video" if stream == "gray" else stream, dict(enumerate(_moving(examples, stream)))
        activities = [np.log1p(np.linalg.norm(np.hsplit(track, 3)[1], axis=1)) for track in tracks.values()]
    transcripts = [examples[index].words for index in tracks]
    hmms, alignments = label_states(list(tracks.values()), transcripts, activities, states=states)
    aligned = dict(zip(tracks, alignments, strict=True))
    return Labels(hmms.units, [aligned.get(index) for index in range(len(examples))], source)


def spelt(words: tuple[str, ...], states: States) -> tuple[str, ...]:
    """Give the reference for some words: their phones if `states` is a lexicon, or else the words."""
    return states.spell(words) if isinstance(states, Lexicon) else words


def time_segments(tracks: Iterable[np.ndarray], phrases: Sequence[str], segments: int) -> np.ndarray:
    """Make classes that need no HMM: each frame's phrase, and which of its `segments` the frame is in.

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


def _moving(examples: Sequence[Example], stream: str) -> list[np.ndarray]:
    """Give a few values a frame with their deltas: the DCT of video, or principal components of features."""
    if stream == "gray":
        tracks = [dynamic_dct(one.mouth().at_rate(one.rate).gray, STATIC) for one in examples]
    else:
        given = [one.extract(mean_normalise, stream, one.rate) for one in examples]
        components = ScaledPCA(STATIC).fit(np.concatenate(given))
        tracks = [with_deltas(components.transform(track), reach=1) for track in given]
    return [to_hmm_rate(track, one.rate) for track, one in zip(tracks, examples, strict=True)]
