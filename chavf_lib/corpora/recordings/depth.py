"""Recordings of a whole face, with depth."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from chavf_lib.corpora.recordings.faces import sound_of
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.depth import Camera, RgbdFiles, RgbdRig, StereoFiles, StereoRig, align_mouth


@dataclass(frozen=True)
class KinectImages:
    """Colour and depth images in pairs, taken at `times` seconds."""

    colour: tuple[Path, ...]
    depth: tuple[Path, ...]
    times: tuple[float, ...]
    rig: RgbdRig
    icp: bool
    notes: tuple[str, ...]

    @property
    def camera(self) -> Camera:
        return self.rig.colour

    def frames(self) -> RgbdFiles:
        return RgbdFiles(self.colour, self.depth, self.times, self.rig)

    def mouth(self) -> Mouth:
        mouth = align_mouth(self.frames(), self.camera, icp=self.icp)
        return replace(mouth, notes=self.notes + mouth.notes)

    def audio(self) -> None:
        return None


@dataclass(frozen=True)
class StereoVideo:
    """A left and a right video, and a sound file that starts with them."""

    left: Path
    right: Path
    sound: Path | None
    rig: StereoRig
    icp: bool

    @property
    def camera(self) -> Camera:
        return self.rig.camera

    def frames(self) -> StereoFiles:
        return StereoFiles(self.left, self.right, self.rig)

    def mouth(self) -> Mouth:
        return align_mouth(self.frames(), self.camera, icp=self.icp)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)
