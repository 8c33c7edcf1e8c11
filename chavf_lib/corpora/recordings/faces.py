"""Recordings of a whole face, without depth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chavf_lib.mouth import Mouth, VideoFile, read_audio, read_mouth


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
