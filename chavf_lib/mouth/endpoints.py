"""Endpoint detection: where the utterances of a take start and end, by its sound or by its lips."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from chavf_lib.mouth.clip import SAMPLE_RATE, Mouth
from chavf_lib.mouth.losses import MAX_SECONDS
from chavf_lib.mouth.takes import Soundtrack, Span, parted

PAUSES = (0.5, 1.5)  # seconds: a shorter pause than the first never ends an utterance, and a longer one does
USUAL_PAUSE = 0.4  # between those, so much of the take's median pause does
ABOVE_REST = 1.8  # times the level of the take's quietest tenth, which speech must pass
TWITCH = 1.5  # times stronger that a brief movement or noise must be, to count as speech
LULL = 0.55  # seconds without strong movement that are a pause, though the lips are never quite still
MARGIN = 0.4  # seconds that are kept on each side of an utterance
STEP = 0.01  # seconds of sound in one level


class Speech(NamedTuple):
    """What tells speech from rest in one kind of level."""

    floor: float  # the level of a frozen picture or a muted sound counts as this
    weakest: float  # the share of its usual level that speech stays above
    strong: float  # the share that it reaches
    briefest: float  # seconds


SEEN, HEARD = Speech(0.1, 0.45, 0.6, 0.25), Speech(3e-5, 0.15, 0.3, 0.1)


def lip_movement(mouth: Mouth) -> np.ndarray:
    """Measure how fast the mouth changes shape at each frame, as (T,) shares of its contrast a second.

    What a shift, zoom or turn of the crop or a change of light explains is left out. So is a lone jump.
    """
    small = np.array(
        [cv2.GaussianBlur(crop.astype(np.float32), (0, 0), 1.5)[::2, ::2] for crop in mouth.gray]
    )
    small -= small.mean(axis=(1, 2), keepdims=True)
    step = min(max(round(mouth.rate / 25), 1), len(small) - 1)  # Noise would outweigh a briefer change.
    middle, change = (small[step:] + small[:-step]) / 2, small[step:] - small[:-step]
    (down, across), (y, x) = np.gradient(middle, axis=(1, 2)), np.indices(middle.shape[1:], np.float32)
    rigid = np.stack([across, down, x * across + y * down, y * across - x * down, middle], axis=1)
    rigid, change = rigid.reshape(len(middle), 5, -1).astype(float), change.reshape(len(middle), 1, -1)
    weights = np.linalg.solve(rigid @ rigid.swapaxes(1, 2) + 1e-3 * np.eye(5), rigid @ change.swapaxes(1, 2))
    speed = (change - weights.swapaxes(1, 2) @ rigid).std(axis=(1, 2)) * mouth.rate / step / (small.std() + 1)
    speed = median_filter(np.pad(speed, (step - step // 2, step // 2), "edge"), 2 * step + 1, mode="mirror")
    return uniform_filter1d(speed, max(round(0.2 * mouth.rate), 1))


def seen_utterances(times: np.ndarray, movement: np.ndarray, pause: float | None = None) -> list[Span]:
    """Find the utterances in the `lip_movement` at some times.

    A `pause` of so many seconds ends an utterance. By default, that is set by the take's usual pause.

    Examples
    --------
    >>> movement = np.repeat([0.1, 3, 0.1, 3, 0.1], 8)
    >>> [round(span.start, 1) for span in seen_utterances(np.arange(40) / 4, movement)]
    [1.6, 5.6]
    """
    return _utterances(times, movement, SEEN, pause)


def heard_utterances(sound: Soundtrack, pause: float | None = None) -> list[Span]:
    """Find the utterances in a sound, as `seen_utterances` does. Silence and steady noise have none."""
    size, powers = round(STEP * SAMPLE_RATE), [np.zeros(0)]
    for samples in map(np.nan_to_num, sound):
        powers.append(samples[: len(samples) // size * size].reshape(-1, size).var(axis=1))
    level = uniform_filter1d(median_filter(np.sqrt(np.concatenate(powers)), 5), 5)  # A click is no speech.
    return _utterances(STEP * np.arange(len(level)), level, HEARD, pause)


def _utterances(times: np.ndarray, level: np.ndarray, speech: Speech, pause: float | None) -> list[Span]:
    """Find the runs of frames whose level is that of speech, joined across short pauses."""
    if len(level) < 2:
        return []
    rest, usual = np.maximum(np.quantile(level, [0.1, 0.995]), speech.floor)
    for _ in range(10):  # The usual level of speech and the threshold of speech settle each other.
        threshold = max(speech.weakest * usual, ABOVE_REST * rest)
        if not len(active := np.flatnonzero(level > threshold)):
            return []
        ranked = np.sort(level[active])  # Weak frames count for less, or fidgeting would outvote speech.
        usual = ranked[np.searchsorted(np.cumsum(ranked), ranked.sum() / 2)]
    period = np.median(np.diff(times))

    def runs(frames: np.ndarray, gap: float) -> list[np.ndarray]:
        return np.split(frames, 1 + np.flatnonzero(np.diff(times[frames]) > gap + period / 2))

    spoken, strength = [], speech.strong * usual
    for run in runs(active, min(pause or PAUSES[0], PAUSES[0])):
        seconds, peak = len(run) * period, level[run].max()
        needed = strength * (TWITCH if seconds < 2 * speech.briefest else 1)
        if seconds >= speech.briefest and peak > max(1.25 * threshold, needed):
            strong = runs(run[level[run] > strength], LULL)
            strong = [frames for frames in strong if len(frames) * period >= speech.briefest]
            firsts, lasts = [run[0], *(s[0] for s in strong[1:])], [*(s[-1] for s in strong[:-1]), run[-1]]
            spoken += [run[(first <= run) & (run <= last)] for first, last in zip(firsts, lasts, strict=True)]
    if not spoken:
        return []
    edges = np.concatenate([times[:1], *(times[run[[0, -1]]] for run in spoken), times[-1:]])
    pause = pause or float(np.clip(USUAL_PAUSE * np.median(edges[1::2] - edges[::2]), *PAUSES))
    found = [
        Span(float(times[first]), float(times[last]))
        for run in runs(np.concatenate(spoken), pause)
        for first, last in _within_limit(times, level, run[0], run[-1])
    ]
    widened = parted(found, [MARGIN] * len(found))
    return [Span(start, min(end, float(times[-1] + period))) for start, end in widened]


def _within_limit(times: np.ndarray, level: np.ndarray, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Divide the frames of speech that goes on for too long, at quiet moments."""
    if times[last] - times[first] <= MAX_SECONDS - 1 or (quarter := (last - first) // 4) < 1:
        yield first, last
    else:
        quietest = first + quarter + int(level[first + quarter : last - quarter].argmin())
        for half in pairwise([first, quietest, last]):
            yield from _within_limit(times, level, *half)
