"""Long takes: recordings of many utterances, which are decoded once and held a stretch at a time.

What does not fit a fixed amount of memory goes to a temporary file that has no name.
"""

import weakref
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

import numpy as np

from chavf_lib.mouth.clip import SAMPLE_RATE
from chavf_lib.mouth.losses import MAX_TAKE
from chavf_lib.mouth.media import write_sound
from chavf_lib.mouth.tracking import Frames

IN_MEMORY = 2**24  # bytes of one stretch or sound
ROUNDING = 0.001  # seconds by which a frame may come before the time that stands for it


class Span(NamedTuple):
    """The seconds, from a take's first frame, at which a part of it starts and ends."""

    start: float = 0.0
    end: float = np.inf


def parted(spans: Sequence[Span], margins: Sequence[float]) -> list[Span]:
    """Widen each of some spans, in the order of time, by its margin, but only halfway to a neighbour.

    Examples
    --------
    >>> parted([Span(0.25, 1), Span(1.5, 3)], [0.5, 0.5])
    [Span(start=0.0, end=1.25), Span(start=1.25, end=3.5)]
    """
    borders = [0.0, *((first.end + second.start) / 2 for first, second in pairwise(spans)), np.inf]
    return [
        Span(max(start - margin, low), min(end + margin, high))
        for (start, end), margin, (low, high) in zip(spans, margins, pairwise(borders), strict=False)
    ]


def _scratch(owner: object) -> IO[bytes]:
    """Open a temporary file that lasts as long as its owner."""
    file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


class Stretch:
    """Gray frames in the order of their `times`. Each loop over it counts seconds from the first of them."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.damaged = 0
        self._places = array("q")  # the first byte, the height and the width of each frame
        self._file = _scratch(self)

    def add(self, time: float, image: np.ndarray) -> None:
        self.times.append(time)
        self._places.extend((self._file.seek(0, 2), image.shape[0], image.shape[1]))
        self._file.write(image.tobytes())

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        return ((time - self.times[0], image) for time, image in self.within(Span()))

    def within(self, span: Span) -> Iterator[tuple[float, np.ndarray]]:
        """Give the frames of a span, with their times in the take."""
        for index in range(*(bisect_left(self.times, time - ROUNDING) for time in span)):
            place, height, width = self._places[3 * index : 3 * index + 3]
            self._file.seek(place)
            pixels = bytearray(self._file.read(height * width))
            yield self.times[index], np.frombuffer(pixels, np.uint8).reshape(height, width)


def stretches(frames: Frames, spans: Iterable[Span]) -> Iterator[Stretch]:
    """Give the frames of each span in one loop over a take, until either runs out.

    The spans may overlap, but their starts must rise, and so must their ends.

    Examples
    --------
    >>> frames = [(n / 2, np.zeros((4, 4), np.uint8)) for n in range(8)]
    >>> [stretch.times for stretch in stretches(frames, [Span(0, 1), Span(2.5, 9)])]
    [[0.0, 0.5], [2.5, 3.0, 3.5]]
    """
    later, begun, damaged = iter(spans), deque[tuple[float, Stretch]](), 0
    coming = next(later, None)
    for time, image in frames:
        while coming and coming.start <= time + ROUNDING:
            begun.append((coming.end, Stretch()))
            coming = next(later, None)
        while begun and begun[0][0] <= time + ROUNDING:
            yield begun.popleft()[1]
        if not begun and not coming:
            return
        before, damaged = damaged, getattr(frames, "damaged", 0)
        for _, stretch in begun:
            stretch.add(time, image)
            stretch.damaged += damaged - before
    yield from (stretch for _, stretch in begun)


class Soundtrack:
    """The sound of a take's file, which is decoded once. `seconds` is its length, and 0 if there is none.

    A loop over it gives ten seconds at a time.
    """

    def __init__(self, path: Path) -> None:
        self._file = _scratch(self)
        write_sound(path, self._file, MAX_TAKE)
        self.seconds = self._file.seek(0, 2) / 4 / SAMPLE_RATE

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.within(Span(start, start + 10)) for start in np.arange(0, self.seconds, 10))

    def within(self, span: Span) -> np.ndarray:
        """Give the (samples,) float32 sound of a span at 16 kHz, as far as there is any."""
        first, last = (round(min(time, self.seconds) * SAMPLE_RATE) for time in span)
        self._file.seek(4 * first)
        return np.frombuffer(bytearray(self._file.read(4 * (last - first))), np.float32)
