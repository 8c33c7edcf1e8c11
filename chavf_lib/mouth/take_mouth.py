"""The mouth throughout a long take, which is cropped one window of time after another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import Mouth
from chavf_lib.mouth.endpoints import lip_movement
from chavf_lib.mouth.faces import detect_face
from chavf_lib.mouth.takes import Span, Stretch, stretches
from chavf_lib.mouth.tracking import Frames

WINDOW, SHORT_WINDOW, OVERLAP = 10, 3, 2.5  # seconds; short windows are tried where a long one fails
SIDE = 480  # pixels: a frame's shorter side is divided by a whole number, as long as it keeps so many
LOOK_EVERY = 8  # frames between the looks for a face, in a clip that may show only a mouth


class TakeMouth:
    """The mouth crops of a take, which is looped over once. Only a window of it is ever in memory.

    Each window places the crop a little differently. So windows overlap, and one takes over from another
    where the lips move least.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and gray images.
    crop : callable
        Makes the `Mouth` of some frames, as `find_mouth` and `resize_mouth` do.
    whole : bool
        Whether the frames are few, and are cropped as they are in one window.

    Attributes
    ----------
    times, movement : (T,) array
        The seconds and the `lip_movement` of each crop. Frames in which no mouth was found have none.
    seconds : float
        The length of the take.
    notes : tuple of str
        What was wrong with the take, though it could be used.
    """

    def __init__(self, frames: Frames, crop: Callable[[Frames], Mouth], *, whole: bool = False) -> None:
        self._crops, self._crop, self._movements = Stretch(), crop, list[np.ndarray]()
        self._faults: list[tuple[Span, str]] = []
        held, movement = None, np.zeros(0)
        small = ((time, _shrunk(image)) for time, image in frames)
        for mouth in [crop(frames)] if whole else self._windows(small, WINDOW, 0):
            fresh = lip_movement(mouth)
            if held:
                shared = np.flatnonzero(held.times >= mouth.times[0])
                self._keep(held, movement, shared[movement[shared].argmin()] if len(shared) else None)
            held, movement = mouth, fresh
        if held is None:
            raise RecordingError(self._faults[0][1] if self._faults else "it has no frames")
        self._keep(held, movement, None)
        self.times, self.movement = np.array(self._crops.times), np.concatenate(self._movements)
        faults = (f"from {start:.0f} to {end:.0f} s, {fault}" for (start, end), fault in self._faults)
        self.notes = held.notes if whole else (*faults, *getattr(frames, "notes", ()))
        self.seconds = max([self.times[-1], *(span.end for span, _ in self._faults)]) + 1 / held.rate

    def within(self, span: Span) -> Mouth:
        """Give the crops of a span, with their times in the take."""
        frames = dict(self._crops.within(span))
        return Mouth(np.array(list(frames.values())), np.array(list(frames)))

    def _windows(self, frames: Frames, length: int, offset: float) -> Iterator[Mouth]:
        """Crop each window, and note what goes wrong. The frames count from the take's second `offset`."""
        reached = -np.inf
        for window in stretches(frames, (Span(t, t + length + OVERLAP) for t in count(0, length))):
            if not window.times or window.times[-1] <= reached:
                continue
            reached, span = window.times[-1], Span(offset + window.times[0], offset + window.times[-1])
            try:
                mouth = self._crop(window)
            except RecordingError as error:
                if length > SHORT_WINDOW:
                    yield from self._windows(window, SHORT_WINDOW, span.start)
                else:
                    self._note(span, str(error))
            else:
                for note in mouth.notes:
                    self._note(span, note)
                yield replace(mouth, times=mouth.times + span.start)

    def _note(self, span: Span, fault: str) -> None:
        if self._faults and self._faults[-1][1] == fault and self._faults[-1][0].end >= span.start:
            span = Span(self._faults.pop()[0].start, span.end)
        self._faults.append((span, fault))

    def _keep(self, mouth: Mouth, movement: np.ndarray, stop: int | None) -> None:
        """Add the crops of a window that are new, up to the index `stop`."""
        first = np.searchsorted(mouth.times, max(self._crops.times[-1:], default=-1) + 1e-6)
        for time, crop in zip(mouth.times[first:stop].tolist(), mouth.gray[first:stop], strict=True):
            self._crops.add(time, crop)
        self._movements.append(movement[first:stop])


def shows_face(frames: Frames) -> bool:
    """Whether a clip shows a whole face, and not only a mouth."""
    found = [detect_face(image) is not None for _, image in islice(frames, 0, None, LOOK_EVERY)]
    return 4 * sum(found) > len(found)


def _shrunk(image: np.ndarray) -> np.ndarray:
    scale = 1 / max(min(image.shape) // SIDE, 1)
    return image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
