"""From words to timed phones, and from phones to smooth movements of the mouth."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from chavf_lib.corpora.simulator.phones import DIPHTHONGS, LEXICON, SILENCE, TARGETS
from chavf_lib.corpora.simulator.speaker import Speaker

RATE = 48.0  # frames a second
STEPS_PER_FRAME = 4  # movements are smoothed on a finer clock, so that no short phone is missed
END_SILENCE = (0.3, 0.6)  # s
PAUSE, PAUSE_CHANCE = (0.05, 0.2), 0.2  # s; share of the gaps between words
WORD_BASE, WORD_PER_PHONE = 0.36, 0.028  # s
# Standard deviation by which each articulator misses a target: once by habit, and once more by chance.
# It sets how hard the lips are to read.
SCATTER = np.array([2.2, 2.7, 0.3, 2.0, 0.28, 0.22])

Span = tuple[float, float, str]


@dataclass(frozen=True)
class Track:
    """Words and phones as (start s, end s, name); silence is what lies between them."""

    words: tuple[Span, ...]
    phones: tuple[Span, ...]
    frames: int

    def segments(self) -> list[Span]:
        """Spans named by keys of `TARGETS` that tile the take: silences added, diphthongs halved."""
        spans, clock = [], 0.0
        for start, end, phone in self.phones:
            if start > clock:
                spans.append((clock, start, SILENCE))
            parts = DIPHTHONGS.get(phone, (phone,))
            spans += _divide(start, end, parts, np.ones(len(parts)))
            clock = end
        return [*spans, (clock, self.frames / RATE, SILENCE)]


def _divide(start: float, end: float, names: tuple[str, ...], shares: np.ndarray) -> list[Span]:
    edges = [start, *(start + (end - start) * np.cumsum(shares)[:-1] / shares.sum()).tolist(), end]
    return list(zip(edges[:-1], edges[1:], names, strict=True))


def plan(words: tuple[str, ...], speaker: Speaker, rng: np.random.Generator) -> Track:
    """Give each word and phone its time."""
    word_spans: list[Span] = []
    phone_spans: list[Span] = []
    clock = rng.uniform(*END_SILENCE)
    for word in words:
        if word_spans and rng.uniform() < PAUSE_CHANCE:
            clock += rng.uniform(*PAUSE)
        phones = LEXICON[word]
        end = clock + (WORD_BASE + WORD_PER_PHONE * len(phones)) * speaker.pace * rng.uniform(0.9, 1.1)
        shares = np.array([2.4 if p in DIPHTHONGS else 1.6 if p[0] in "AEIOU" else 1 for p in phones])
        phone_spans += _divide(clock, end, phones, shares * rng.lognormal(0, 0.25, len(phones)))
        word_spans.append((clock, end, word))
        clock = end
    return Track(tuple(word_spans), tuple(phone_spans), round((clock + rng.uniform(*END_SILENCE)) * RATE))


def wander(rng: np.random.Generator, frames: int, channels: int, hertz: float) -> np.ndarray:
    """(frames, channels) smooth random movement within [-1, 1], no faster than `hertz`."""
    speed = rng.uniform(0.25 * hertz, hertz, (2, channels))
    cycles = np.arange(frames)[:, None, None] / RATE * speed + rng.uniform(size=(2, channels))
    return np.sin(2 * np.pi * cycles).mean(axis=1)


def articulate(track: Track, speaker: Speaker, rng: np.random.Generator) -> np.ndarray:
    """(T, 6) jaw, opening, rounding, protrusion, teeth and tongue, in the units of `Target`.

    Each moment is a mean of the nearby targets, weighted by their dominance: lips must close
    for an M, but take their neighbours' shape during a K.
    """
    _, ends, names = zip(*track.segments(), strict=True)
    dominance = np.array([[TARGETS[name].dominance] for name in names])
    misses = np.array([speaker.accent[name] + rng.normal(0, 1, 6) for name in names])
    misses[np.array(names) == SILENCE] *= 0.3
    ideal = np.array([TARGETS[name][:6] for name in names])
    targets = ideal + SCATTER * misses / np.maximum(dominance / 2, 1)
    targets[:, 1] = np.maximum(targets[:, 1], np.minimum(ideal[:, 1], 3))  # a miss never shuts open lips
    targets *= speaker.reach * rng.uniform(0.75, 1.15) * rng.uniform(0.6, 1.25, (len(names), 1))  # vigour
    step = 1 / (RATE * STEPS_PER_FRAME)
    current = np.searchsorted(ends, np.arange(track.frames * STEPS_PER_FRAME) * step)

    def smooth(values: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(values[current], speaker.coarticulation / step, axis=0)[::STEPS_PER_FRAME]

    fidgeting = 0.35 * SCATTER * wander(rng, track.frames, 6, hertz=2)
    movement = (smooth(targets * dominance) + fidgeting) / smooth(dominance)
    return np.clip(movement, (0, 0, -0.8, -4, 0, 0), (16, 24, 1.2, 9, 1, 1))
