"""From gray and depth frames to mouths in one head pose (Sui et al. 4.1.1)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import Mouth
from chavf_lib.mouth.cropping import mouth_centres
from chavf_lib.mouth.depth.cameras import Camera, move
from chavf_lib.mouth.depth.cropping import crop_mouth
from chavf_lib.mouth.depth.face import FaceView
from chavf_lib.mouth.depth.frames import DepthFrames, Frame, GrayFrames
from chavf_lib.mouth.depth.icp import Fit, Surface, fit_pose
from chavf_lib.mouth.tracking import track_face

JUMP = 8.0  # mm between frames, beyond which the previous pose is a doubtful start
MAX_DISAGREEMENT = 20.0  # mm by which ICP and the face tracker may disagree
MIN_CONTRAST = 3.0  # gray levels, under which a frame without a face counts as blank
FACE_MM = (80, 320)  # the least and the most that a face box can measure
MAX_BRIDGED = 0.25  # share of the frames


@dataclass(frozen=True, eq=False)
class FaceAlignment:
    """The mouth of a recording with depth, and the head poses that led to it. Lengths are millimetres.

    Attributes
    ----------
    mouth : Mouth
        The crops. Their depth is the distance from the camera in the aligned pose.
    reference : int
        The index of the first usable frame, whose pose is the aligned one.
    surface : Surface
        The upper face of that frame.
    centre : (3,) array
        The mouth's centre in that frame.
    clouds : list of T (N, 3) arrays
        The upper face as each frame measured it; empty where there was too little depth.
    poses : (T, 4, 4) array
        The rigid motions that lay each cloud on `surface`.
    residuals : (T,) array
        The root mean square distance that remains; NaN for the reference and where there is no fit.
    bridged : (T,) bool array
        True where the fit failed or the crop is another frame's.
    """

    mouth: Mouth
    reference: int
    surface: Surface
    centre: np.ndarray
    clouds: list[np.ndarray]
    poses: np.ndarray
    residuals: np.ndarray
    bridged: np.ndarray

    def follow(self, point: np.ndarray) -> np.ndarray:
        """Give the (T, 3) places of a (3,) point of the reference frame as it moves with the head."""
        return np.array([move(point, back) for back in np.linalg.inv(self.poses)])


def align_mouth(frames: DepthFrames, camera: Camera, *, icp: bool = True) -> Mouth:
    """Crop 50 mm x 50 mm round the mouth from each frame, as if the head had not moved.

    This is `align_face(...).mouth`.

    Parameters
    ----------
    frames : iterable of Frame
        It is looped over more than once, so pass a list, `RgbdFiles` or `StereoFiles`.
    camera : Camera
        The camera of the gray images.
    icp : bool
        If False, the head's movement is not undone, and the crop stays where the mouth first was.

    Returns
    -------
    Mouth
        (T, 50, 50) gray crops, and depth crops in millimetres.

    Examples
    --------
    >>> depth = align_mouth(frames, camera).depth  # doctest: +SKIP
    """
    return align_face(frames, camera, icp=icp).mouth


def align_face(
    frames: DepthFrames, camera: Camera, *, icp: bool = True, fit: Callable[..., Fit] = fit_pose
) -> FaceAlignment:
    """Fit the upper face of each frame to that of the first usable one, and crop the mouth in that pose.

    A frame whose fit fails keeps the last good pose, and one that is blank or has no depth repeats the
    nearest crop. The mouth's notes count them, after any `notes` that `frames` has.

    Parameters
    ----------
    frames : iterable of Frame
        It is looped over more than once, so pass a list, `RgbdFiles` or `StereoFiles`.
    camera : Camera
        The camera of the gray images.
    icp : bool
        If False, the head's movement is not undone, and the crop stays where the mouth first was.
    fit : callable
        The ICP to use: any function like `fit_pose`.

    Returns
    -------
    FaceAlignment
        The crops, with each frame's pose and point cloud.

    Raises
    ------
    RecordingError
        If over a quarter of the frames have to be bridged, or the calibration does not suit the face.

    Examples
    --------
    >>> shifts = align_face(frames, camera).poses[:, :3, 3]  # doctest: +SKIP
    """
    track = track_face(GrayFrames(frames, camera))
    size, count = track.size / track.zoom, len(track.times)
    faces, lips = track.in_frame(track.centres), track.in_frame(mouth_centres(track))
    poses, residuals = np.tile(np.eye(4), (count, 1, 1)), np.full(count, np.nan)
    names, clouds, crops = [], [], {}
    unfitted, blank = np.zeros((2, count), bool)
    surface, reference, centre = None, 0, np.zeros(3)
    for index, frame in enumerate(Frame(*item) for item in frames):
        view = FaceView(frame, camera, faces[index if icp or surface is None else reference], size)
        names.append(frame.name or f"frame {index + 1}")
        clouds.append(view.upper_cloud())
        if surface is None:
            found = view.mouth_centre(lips[index])
            if found is None or not track.seen[index] or (surface := view.upper_surface()) is None:
                continue
            reference, centre = index, found
            if not FACE_MM[0] < (width := size * centre[2] / camera.focal) < FACE_MM[1]:
                raise RecordingError(
                    f"the face in {names[-1]} is {width:.0f} mm wide: the calibration or the unit is wrong"
                )
        elif icp:
            result = _fit_near(clouds[index], surface, poses[index - 1], fit)
            poses[index], residuals[index] = result[:2] if result else (poses[index - 1], np.nan)
            unfitted[index] = result is None
        blank[index] = not track.seen[index] and view.gray.std() < MIN_CONTRAST
        if not blank[index] and (
            crop := crop_mouth(view.gray, view.depth, view.camera, centre, poses[index])
        ):
            crops[index] = crop

    empty = ~np.isin(np.arange(count), list(crops))
    notes = getattr(frames, "notes", ()) + _report(names, blank, empty & ~blank, unfitted & ~empty)
    nearest = [crops[min(crops, key=lambda at: abs(at - t)) if empty[t] else t] for t in range(count)]
    gray, depth = map(np.array, zip(*nearest, strict=True))
    assert surface is not None
    mouth = Mouth(gray, track.times, depth, notes)
    return FaceAlignment(mouth, reference, surface, centre, clouds, poses, residuals, empty | unfitted)


def _fit_near(
    cloud: np.ndarray, surface: Surface, previous: np.ndarray, fit: Callable[..., Fit]
) -> Fit | None:
    """The fit from the `previous` pose, or None if it cannot be trusted.

    The face tracker chose the cloud, so a true pose lays its middle near the surface's.
    That exposes false fits, and gives a second start for when the head has jumped.
    """
    if len(cloud) == 0:
        return None
    here, shifted = cloud.mean(axis=0), previous.copy()
    jump = surface.centre - move(here, previous)
    shifted[:3, 3] += jump
    fits = [fit(cloud, surface, start=previous)]
    if fits[0].failed or np.linalg.norm(jump) > JUMP:
        fits.append(fit(cloud, surface, start=shifted))
    fits = [
        one
        for one in fits
        if not one.failed and np.linalg.norm(surface.centre - move(here, one.pose)) < MAX_DISAGREEMENT
    ]
    return min(fits, key=lambda one: one.residual, default=None)


def _report(names: list[str], blank: np.ndarray, empty: np.ndarray, unfitted: np.ndarray) -> tuple[str, ...]:
    """Notes on the frames that were bridged; `RecordingError` if there are too many."""
    causes = {
        "the picture is blank": blank,
        "the face has no depth": empty,
        "the upper face could not be aligned": unfitted,
    }
    notes = tuple(
        f"{cause} in {where.sum()} of {len(names)} frames, first in {names[where.argmax()]}"
        for cause, where in causes.items()
        if where.any()
    )
    if (blank | empty | unfitted).mean() > MAX_BRIDGED:
        raise RecordingError("; ".join(notes))
    return tuple(f"{note}; these were bridged" for note in notes)
