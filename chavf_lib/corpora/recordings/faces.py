"""Recordings without depth, of a whole face or of only its mouth."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth, find_mouth, read_audio
from chavf_lib.mouth.clips import FRAME_RATE, is_array, open_frames, resize_mouth
from chavf_lib.mouth.images import ImageFiles, frame_times
from chavf_lib.mouth.losses import MAX_SECONDS
from chavf_lib.mouth.tracking import Frames

RATE_TOLERANCE = 0.03  # so that 29.97 passes for 30, but 24 does not for 25


@dataclass(frozen=True)
class FaceVideo:
    """A recording in one file: a video, a NumPy array or a MATLAB file of AVLetters.

    Attributes
    ----------
    path : Path
        The file, which is not opened until frames or sound are asked for.
    cropped : bool
        Whether it shows only the mouth. It is then resized, and no face is looked for.
    sound : Path or None
        A sound file that starts with the first frame, in place of the video's own track.
    rate : float or None
        Frames a second of a NumPy array; by default 25. Any other file keeps its own rate, and its mouth
        gets a note if that differs.

    Examples
    --------
    >>> FaceVideo(Path("s1/four_two.mp4")).cropped
    False
    """

    path: Path
    cropped: bool = False
    sound: Path | None = None
    rate: float | None = None
    camera = None

    def frames(self, limit: float = MAX_SECONDS) -> Frames:
        return open_frames(self.path, self.rate or FRAME_RATE, limit)

    def mouth(self) -> Mouth:
        return with_rate_checked(mouth_of(self.frames(), self.cropped), self.rate)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound) if self.sound or is_array(Path(self.path)) else read_audio(self.path)


@dataclass(frozen=True)
class FaceImages:
    """A recording with an image file for each frame.

    Attributes
    ----------
    paths : tuple of Path
        The images, in order.
    times : tuple of float
        The seconds at which they were taken.
    cropped : bool
        Whether they show only the mouth. They may then differ in size.
    sound : Path or None
        A sound file that starts with the first frame.
    """

    paths: tuple[Path, ...]
    times: tuple[float, ...]
    cropped: bool = False
    sound: Path | None = None
    camera = None

    @classmethod
    def numbered(
        cls,
        images: Mapping[int, Path],
        rate: float,
        *,
        step: int | None = 1,
        cropped: bool = False,
        sound: Path | None = None,
    ) -> Self:
        """The recording of images that are given by their numbers. `frame_times` explains `step`."""
        return cls(tuple(images[n] for n in sorted(images)), frame_times(images, rate, step), cropped, sound)

    def frames(self, limit: float = MAX_SECONDS) -> Frames:
        return ImageFiles(self.paths, self.times, limit)

    def mouth(self) -> Mouth:
        return mouth_of(self.frames(), self.cropped)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)


def mouth_of(frames: Frames, cropped: bool) -> Mouth:
    """Crop the mouth from frames of a face, or resize frames that show only the mouth."""
    return resize_mouth(frames) if cropped else find_mouth(frames)


def with_rate_checked(mouth: Mouth, rate: float | None) -> Mouth:
    """The mouth, with a note if a rate was given for it that is not its own."""
    if rate is None or abs(rate - mouth.rate) <= RATE_TOLERANCE * mouth.rate:
        return mouth
    note = f"its rate is given as {rate:g}, but the file's own {mouth.rate:g} frames a second are used"
    return replace(mouth, notes=(*mouth.notes, note))


def sound_of(path: Path | None) -> np.ndarray | None:
    """The sound of a file that comes beside the pictures, if there is such a file."""
    if path is None:
        return None
    with naming(path):
        return read_audio(path)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the name of a file that comes beside the pictures before the reason why it cannot be used."""
    try:
        yield
    except RecordingError as error:
        raise RecordingError(f"{path.name}: {error}") from error
