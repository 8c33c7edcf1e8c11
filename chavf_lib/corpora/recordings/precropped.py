"""Recordings that show only the mouth, in three formats."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from chavf_lib.corpora.recordings.faces import FaceImages, sound_of
from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import CROP_SIZE, Mouth
from chavf_lib.mouth.media import VideoFile
from chavf_lib.mouth.tracking import Frames


class Precropped:
    """A recording whose `frames` need only be resized. Any `sound` is a file that starts with them."""

    camera = None
    sound: Path | None = None

    def frames(self) -> Frames:
        raise NotImplementedError

    def mouth(self) -> Mouth:
        frames, size = self.frames(), (CROP_SIZE, CROP_SIZE)
        crops = {time: cv2.resize(image, size, interpolation=cv2.INTER_AREA) for time, image in frames}
        if len(crops) < 2:
            raise RecordingError("it has only one frame" if crops else "it has no frames")
        notes = frames.notes if isinstance(frames, VideoFile) else ()
        return Mouth(np.array(list(crops.values())), np.array(list(crops)) - min(crops), notes=notes)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)


@dataclass(frozen=True)
class MouthImages(Precropped):
    """An image file for each frame, of any size."""

    paths: tuple[Path, ...]
    times: tuple[float, ...]
    sound: Path | None = None

    def frames(self) -> Frames:
        return FaceImages(self.paths, self.times, None).frames()


@dataclass(frozen=True)
class MouthVideo(Precropped):
    """A video file."""

    path: Path
    sound: Path | None = None

    def frames(self) -> Frames:
        return VideoFile(self.path)


@dataclass(frozen=True)
class MouthMatrix(Precropped):
    """A MATLAB file whose `vid` has a column for each frame, and in it the image column by column."""

    path: Path
    size: tuple[int, int]  # width, height
    rate: float

    def frames(self) -> Frames:
        try:
            columns = np.asarray(loadmat(self.path, variable_names=["vid"]).get("vid", []))
        except Exception as error:  # SciPy raises many kinds, depending on where the damage lies
            raise RecordingError(f"it cannot be read as a MATLAB file ({error})") from error
        pixels = self.size[0] * self.size[1]
        if columns.shape[:-1] != (pixels,) or columns.dtype.kind not in "uif":
            raise RecordingError(f"it has no matrix 'vid' of {pixels} rows")
        if not np.isin(columns, np.arange(256)).all():
            raise RecordingError("its pixels are not whole numbers from 0 to 255")
        images = columns.astype(np.uint8).reshape(*self.size, columns.shape[1]).T
        return [(index / self.rate, np.ascontiguousarray(image)) for index, image in enumerate(images)]
