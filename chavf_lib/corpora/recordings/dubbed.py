"""Pictures whose sound lies in another file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.corpora.recordings.depth import KinectImages, StereoVideo
from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo, sound_of
from chavf_lib.corpora.recordings.precropped import Precropped
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.depth import Camera, RgbdFiles, StereoFiles
from chavf_lib.mouth.tracking import Frames

Pictures = FaceVideo | FaceImages | Precropped | KinectImages | StereoVideo


@dataclass(frozen=True)
class Dubbed:
    """Any recording, with the sound track of a file that starts with it."""

    pictures: Pictures
    sound: Path

    @property
    def camera(self) -> Camera | None:
        return self.pictures.camera

    def frames(self) -> Frames | RgbdFiles | StereoFiles:
        return self.pictures.frames()

    def mouth(self) -> Mouth:
        return self.pictures.mouth()

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)
