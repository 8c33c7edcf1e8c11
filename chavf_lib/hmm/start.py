"""State labels for utterances that come with words but no times.

From a flat start, the first and last words swallow long silences and never give them back. So the
start is taken from where the speech begins and ends.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from chavf_lib.checks import whole_number
from chavf_lib.hmm.decoding import Alignment, Segment, TooShortError, align
from chavf_lib.hmm.lexicon import Lexicon
from chavf_lib.hmm.model import SILENCE, HmmSet, Units, word_units
from chavf_lib.hmm.training import Tracks, Transcripts, from_labels, train

FRAMES_PER_STATE = 3
STATES_RANGE = (3, 30)


class Labelling(NamedTuple):
    """The result of `label_states`.

    Attributes
    ----------
    hmms : HmmSet
        The HMMs that aligned the utterances.
    alignments : list of Alignment or None
        One for each utterance, or None where it is too short for its words.
    """

    hmms: HmmSet
    alignments: list[Alignment | None]


def label_states(
    tracks: Tracks,
    transcripts: Transcripts,
    activities: Tracks,
    *,
    states: int | Lexicon | None = None,
    passes: int = 4,
) -> Labelling:
    """Train HMMs from transcripts alone, and align the utterances with them (lesson 03).

    The states of the alignments are the classes that LDA and feature selection use (Sui et al. 3.3).

    Parameters
    ----------
    tracks : sequence of ndarray, each of shape (T, D)
        The features of each utterance. They have 100 frames a second.
    transcripts : sequence of sequences of str
        The words of each utterance.
    activities : sequence of ndarray, each of shape (T,)
        A measure that is high during speech, such as loudness or lip motion.
    states : int or Lexicon, optional
        The number of states of every word. By default a word gets one for each 3 frames of its length in
        a first alignment, from 3 to 30. With a `Lexicon`, words are made of monophones.
    passes : int
        The passes of Baum-Welch before each of the two alignments.

    Returns
    -------
    Labelling

    Examples
    --------
    >>> x = np.repeat([0.0, 9, 0], 20)
    >>> label_states([x[:, None]], [["ah"]], [x]).alignments[0].word_segments
    [Segment(start=20, end=40, unit='ah')]
    """
    if not (states is None or isinstance(states, Lexicon)):
        states = whole_number("states", states)
    segments = [
        _even_split(words, *speech_span(a), len(a)) for words, a in zip(transcripts, activities, strict=True)
    ]
    for size in (None, states):
        sizes = _states_per_word(segments)
        if isinstance(states, Lexicon):
            units = states.units(sizes)
        else:
            units = word_units(dict.fromkeys(sizes, size) if isinstance(size, int) else sizes)
        start = from_labels(units, tracks, [_uniform_states(units, parts) for parts in segments])
        hmms = train(start, tracks, transcripts, passes=passes).hmms
        alignments: list[Alignment | None] = [None] * len(tracks)
        for index, (track, words) in enumerate(zip(tracks, transcripts, strict=True)):
            with suppress(TooShortError):
                alignments[index] = found = align(hmms, track, words)
                segments[index] = found.segments
    return Labelling(hmms, alignments)


def speech_span(activity: np.ndarray) -> tuple[int, int]:
    """Find where speech starts and ends, which is called end-pointing (lesson 03).

    Speech is where the median-filtered activity is at least half way from its low level to its high one.

    Parameters
    ----------
    activity : ndarray, shape (T,)
        Loudness or lip motion, at 100 frames a second.

    Returns
    -------
    start, end : int
        The first frame of speech, and the frame after the last.

    Examples
    --------
    >>> speech_span(np.repeat([0, 9, 0, 1, 0], [10, 2, 28, 50, 20]))  # a click does not count
    (40, 90)
    """
    smooth = median_filter(activity, 11, mode="nearest")
    active = np.flatnonzero(smooth >= np.percentile(smooth, [5, 95]).mean())
    return int(active[0]), int(active[-1]) + 1


def _even_split(words: Sequence[str], start: int, end: int, frames: int) -> list[Segment]:
    """Share the frames from `start` to `end` evenly among the words, with silence on both sides."""
    edges = [0, *np.linspace(start, end, len(words) + 1).round().astype(int), frames]
    return [
        Segment(a, b, unit) for (a, b), unit in zip(pairwise(edges), [SILENCE, *words, SILENCE], strict=True)
    ]


def _states_per_word(segments: list[list[Segment]]) -> dict[str, int]:
    """Choose each word's number of states from its median length."""
    lengths = defaultdict(list)
    for start, end, unit in (segment for parts in segments for segment in parts):
        lengths[unit].append(end - start)
    words = lengths.keys() - word_units({}).keys()
    return {
        word: int(np.clip(round(np.median(lengths[word]) / FRAMES_PER_STATE), *STATES_RANGE))
        for word in words
    }


def _uniform_states(units: Units, segments: list[Segment]) -> np.ndarray:
    """Label each frame with a state, by sharing each segment's frames evenly among its unit's states."""
    return np.concatenate(
        [
            np.take(units[unit], np.arange(b - a) * len(units[unit]) // max(b - a, 1))
            for a, b, unit in segments
        ]
    )
