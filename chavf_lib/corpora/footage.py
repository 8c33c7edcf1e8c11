"""A recording's whole pictures, for showing how the front end works on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from chavf_lib.corpora.corpus import Recording
from chavf_lib.corpora.recordings.depth import KinectImages, StereoVideo
from chavf_lib.corpora.recordings.precomputed import Precomputed
from chavf_lib.corpora.simulator import RATE, RIG, Take
from chavf_lib.errors import RecordingError
from chavf_lib.mouth import VideoFile, detect_face
from chavf_lib.mouth.depth import Camera, Frame, StereoRig, stereo_depth
from chavf_lib.mouth.depth.face import FaceView

MOTION = 4  # of a simulated head: up to 10 degrees and 20 mm
STEP = 4  # simulated frames take long to draw, so only one in so many is


@dataclass(frozen=True, eq=False)
class Footage:
    """The whole frames of a recording with depth.

    Attributes
    ----------
    frames : iterable of Frame
        Gray images with their depth.
    camera : Camera
        The camera that they were seen through.
    stereo : tuple or None
        The first left and right (H, W) images, and their `StereoRig`. A depth camera has none.
    truth : (T, 3) array or None
        The mouth's centre in each frame, in millimetres. Only the simulator knows it.
    """

    frames: Iterable[Frame]
    camera: Camera
    stereo: tuple[np.ndarray, np.ndarray, StereoRig] | None = None
    truth: np.ndarray | None = None

    def face(self) -> FaceView:
        """The gray image, depth and camera of the first face that is found."""
        for frame in self.frames:
            if face := detect_face(frame.gray):
                return FaceView(frame, self.camera, np.array(face[:2]), 1.15 * face.size)
        raise RecordingError("no face was found")


def footage(recording: Recording, *, still: bool = False) -> Footage | None:
    """Get the whole frames of a recording, with their depth.

    Parameters
    ----------
    recording : Recording
        Of any corpus. A simulated one is filmed in stereo, with more head motion than usual.
    still : bool
        Whether the first frame is enough, which saves drawing the others of a simulated recording.

    Returns
    -------
    Footage or None
        None if the recording has no depth.
    """
    if isinstance(recording, Precomputed) and recording.video:
        return footage(recording.video, still=still)
    if isinstance(recording, Take):
        indices = range(0, 1 if still else len(recording), STEP)
        lefts = [recording.shot(index, motion=MOTION) for index in indices]
        rights = [recording.shot(index, view="right", motion=MOTION).gray for index in indices]
        frames = [
            Frame(index / RATE, left.gray, partial(stereo_depth, left.gray, right, RIG))
            for index, left, right in zip(indices, lefts, rights, strict=True)
        ]
        truth = np.array([left.mouth_centre for left in lefts])
        return Footage(frames, RIG.camera, (lefts[0].gray, rights[0], RIG), truth)
    if isinstance(recording, StereoVideo):
        left, right = (next(iter(VideoFile(path)))[1] for path in (recording.left, recording.right))
        return Footage(recording.frames(), recording.camera, (left, right, recording.rig))
    return Footage(recording.frames(), recording.camera) if isinstance(recording, KinectImages) else None


def first_image(recording: Recording) -> np.ndarray:
    """Get the first picture of a recording, before any cropping.

    Parameters
    ----------
    recording : Recording
        Of any corpus.

    Returns
    -------
    (H, W) uint8 array
    """
    return recording.shot(0).gray if isinstance(recording, Take) else next(iter(recording.frames()))[1]
