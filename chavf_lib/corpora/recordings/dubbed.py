"""Pictures whose sound lies in another file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.corpora.recordings.depth import KinectImages
from chavf_lib.corpora.recordings.faces import FaceVideo, sound_of
from chavf_lib.mouth import Mouth, VideoFile
from chavf_lib.mouth.depth import Camera, RgbdFiles


@dataclass(frozen=True)
class Dubbed:
    """A recording that has no field for a sound file, with one that starts with it."""

    pictures: FaceVideo | KinectImages
    sound: Path

    @property
    def camera(self) -> Camera | None:
        return self.pictures.camera

    def frames(self) -> VideoFile | RgbdFiles:
        return self.pictures.frames()

    def mouth(self) -> Mouth:
        return self.pictures.mouth()

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)
