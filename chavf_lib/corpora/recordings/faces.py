"""Recordings of a whole face, without depth."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth, VideoFile, find_mouth, read_audio, read_mouth
from chavf_lib.mouth.depth.files import read_image
from chavf_lib.mouth.tracking import Frames


@dataclass(frozen=True)
class FaceVideo:
    """A video file of a whole face, with its own sound track."""

    path: Path
    camera = None

    def frames(self) -> VideoFile:
        return VideoFile(self.path)

    def mouth(self) -> Mouth:
        return read_mouth(self.path)

    def audio(self) -> np.ndarray | None:
        return read_audio(self.path)


@dataclass(frozen=True)
class FaceImages:
    """An image file for each frame, taken at `times` seconds, and a sound file that starts with them."""

    paths: tuple[Path, ...]
    times: tuple[float, ...]
    sound: Path | None
    camera = None

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        for time, path in zip(self.times, self.paths, strict=True):
            yield time, read_image(path, cv2.IMREAD_GRAYSCALE)

    def frames(self) -> Frames:
        return self

    def mouth(self) -> Mouth:
        return find_mouth(self)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)


def sound_of(path: Path | None) -> np.ndarray | None:
    """The sound that comes in a file of its own, if any does."""
    if path is None:
        return None
    try:
        return read_audio(path)
    except RecordingError as error:
        raise RecordingError(f"{path.name}: {error}") from error
