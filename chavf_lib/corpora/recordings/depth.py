"""Recordings of a whole face, with depth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from chavf_lib.corpora.recordings.faces import sound_of, with_rate_checked
from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.depth import Camera, RgbdFiles, RgbdRig, StereoFiles, StereoRig, align_mouth
from chavf_lib.mouth.images import frame_times
from chavf_lib.mouth.losses import check_length

MOST_UNPAIRED = 0.25  # share of an utterance's frames


@dataclass(frozen=True)
class KinectImages:
    """A recording of a depth camera, with a colour and a depth image for each frame.

    Attributes
    ----------
    colour, depth : tuple of Path
        The images, in pairs. Depth is 16-bit millimetres.
    times : tuple of float
        The seconds at which they were taken.
    rig : RgbdRig
        The calibration of the two cameras.
    icp : bool
        Whether head motion is taken out of the crops.
    notes : tuple of str
        What was found wrong when the files were listed.
    sound : Path or None
        A sound file that starts with the first frame.
    """

    colour: tuple[Path, ...]
    depth: tuple[Path, ...]
    times: tuple[float, ...]
    rig: RgbdRig
    icp: bool
    notes: tuple[str, ...] = ()
    sound: Path | None = None
    cropped = False

    @classmethod
    def paired(
        cls,
        colour: Mapping[int, Path],
        depth: Mapping[int, Path],
        rate: float,
        rig: RgbdRig,
        icp: bool,
        *,
        step: int | None = 1,
    ) -> Self:
        """The recording of the images whose numbers have a partner. `frame_times` explains `step`."""
        numbers, unpaired = sorted(colour.keys() & depth.keys()), sorted(colour.keys() ^ depth.keys())
        either = {**colour, **depth}
        notes = tuple(
            f"{len(colour)} colour and {len(depth)} depth images: {either[n].name} has no partner"
            for n in unpaired[:1]
        )
        if len(unpaired) > MOST_UNPAIRED * len(either):
            raise RecordingError(notes[0])
        paths = tuple(colour[n] for n in numbers), tuple(depth[n] for n in numbers)
        return cls(*paths, frame_times(numbers, rate, step), rig, icp, notes)

    @property
    def camera(self) -> Camera:
        return self.rig.colour

    def frames(self) -> RgbdFiles:
        check_length(self.times[-1] - self.times[0])
        return RgbdFiles(self.colour, self.depth, self.times, self.rig)

    def mouth(self) -> Mouth:
        mouth = align_mouth(self.frames(), self.camera, icp=self.icp)
        return replace(mouth, notes=self.notes + mouth.notes)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)


@dataclass(frozen=True)
class StereoVideo:
    """A recording of a stereo camera, as two video files.

    Attributes
    ----------
    left, right : Path
        The videos, rectified and in step.
    sound : Path or None
        A sound file that starts with them.
    rig : StereoRig
        The calibration of the two cameras.
    icp : bool
        Whether head motion is taken out of the crops.
    rate : float or None
        The frames a second that they are said to have. The mouth gets a note if their own rate differs.
    """

    left: Path
    right: Path
    sound: Path | None
    rig: StereoRig
    icp: bool
    rate: float | None = None
    cropped = False

    @property
    def camera(self) -> Camera:
        return self.rig.camera

    def frames(self) -> StereoFiles:
        return StereoFiles(self.left, self.right, self.rig)

    def mouth(self) -> Mouth:
        return with_rate_checked(align_mouth(self.frames(), self.camera, icp=self.icp), self.rate)

    def audio(self) -> np.ndarray | None:
        return sound_of(self.sound)
