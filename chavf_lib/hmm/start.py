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

from chavf_lib.hmm.decoding import Alignment, Segment, TooShortError, align
from chavf_lib.hmm.lexicon import Lexicon
from chavf_lib.hmm.model import SILENCE, HmmSet, Units, word_units
from chavf_lib.hmm.training import Tracks, Transcripts, from_labels, train

FRAMES_PER_STATE = 3
STATES_RANGE = (3, 30)


class Labelling(NamedTuple):
    """The HMMs that aligned the utterances, and each alignment: None for an utterance that is too short."""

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
    """Train word HMMs from nothing, and align the utterances with them.

    Parameters
    ----------
    tracks : (T, D) features at 100 frames a second
    activities : (T,) for each track, high during speech: loudness, or lip motion
    states : of every word; by default each word's length in a first alignment decides. With a
        `Lexicon`, words are made of monophones
    """
    segments = [
        _even_split(words, *speech_span(a), len(a)) for words, a in zip(transcripts, activities, strict=True)
    ]
    for size in (None, states):
        fitting = _sizes(segments)
        if isinstance(states, Lexicon):
            units = states.units(fitting)
        else:
            units = word_units(dict.fromkeys(fitting, size) if isinstance(size, int) else fitting)
        start = from_labels(units, tracks, [_spread_states(units, parts) for parts in segments])
        hmms = train(start, tracks, transcripts, passes=passes).hmms
        alignments: list[Alignment | None] = [None] * len(tracks)
        for index, (track, words) in enumerate(zip(tracks, transcripts, strict=True)):
            with suppress(TooShortError):
                alignments[index] = found = align(hmms, track, words)
                segments[index] = found.segments
    return Labelling(hmms, alignments)


def speech_span(activity: np.ndarray) -> tuple[int, int]:
    """The first frame of speech and the one after the last: where activity passes half way to its high level.

    Examples
    --------
    >>> speech_span(np.repeat([0, 9, 0, 1, 0], [10, 2, 28, 50, 20]))  # a click does not count
    (40, 90)
    """
    smooth = median_filter(activity, 11, mode="nearest")
    active = np.flatnonzero(smooth >= np.percentile(smooth, [5, 95]).mean())
    return int(active[0]), int(active[-1]) + 1


def _even_split(words: Sequence[str], start: int, end: int, frames: int) -> list[Segment]:
    edges = [0, *np.linspace(start, end, len(words) + 1).round().astype(int), frames]
    return [
        Segment(a, b, unit) for (a, b), unit in zip(pairwise(edges), [SILENCE, *words, SILENCE], strict=True)
    ]


def _sizes(segments: list[list[Segment]]) -> dict[str, int]:
    lengths = defaultdict(list)
    for start, end, unit in (segment for parts in segments for segment in parts):
        lengths[unit].append(end - start)
    words = lengths.keys() - word_units({}).keys()
    return {
        word: int(np.clip(round(np.median(lengths[word]) / FRAMES_PER_STATE), *STATES_RANGE))
        for word in words
    }


def _spread_states(units: Units, segments: list[Segment]) -> np.ndarray:
    return np.concatenate(
        [
            np.take(units[unit], np.arange(b - a) * len(units[unit]) // max(b - a, 1))
            for a, b, unit in segments
        ]
    )
