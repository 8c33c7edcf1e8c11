"""Following the position, size and roll of one face through a video.

Viola-Jones boxes jitter by a few pixels, which is as much as lips move. So detections say only where the
face is on average, and the movement comes from holding the rigid upper face of each frame to one reference.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.poses import (
    FROM_WINDOW,
    IN_WINDOW,
    UpperFace,
    cut_window,
    find_pose,
    level_pose,
    scale_of,
    similarity,
)

Frames = Iterable[tuple[float, np.ndarray]]

SEARCH_EVERY = 0.2  # seconds between the searches for a face that is not in view
RIVALS_EVERY = 1.0  # seconds between the searches for a nearer face
LARGER = 1.2  # times the size of a face, from which another counts as nearer
STILL = 0.01  # a change of roll, in radians, or of size, as a share, that is taken for noise


@dataclass(frozen=True, eq=False)
class FaceTrack:
    """The path of a face through T frames, with a small window round it from each frame.

    Attributes
    ----------
    times : (T,) array
        Seconds.
    windows : list of T (192, 192) uint8 arrays
        Images in which the face is about level and about 128 pixels wide.
    cuts : (T, 3, 3) array
        The similarity transform from each window's pixels to its frame's.
    poses : (T, 3, 3) array
        The similarity transform from the face to each window's pixels. On the face, x runs along the eyes and
        y down the nose, from the centre of the face box and in units of its side.
    seen : (T,) bool array
        False where the face was not found and its pose is interpolated.
    shape : (int, int)
        The height and width of the frames.
    """

    times: np.ndarray
    windows: list[np.ndarray]
    cuts: np.ndarray
    poses: np.ndarray
    seen: np.ndarray
    shape: tuple[int, ...]

    @property
    def centres(self) -> np.ndarray:
        """The (T, 2) x and y of the face's centre in each window."""
        return self.poses[:, :2, 2]

    @property
    def size(self) -> float:
        """The median side of the face box, in window pixels."""
        return float(np.median([scale_of(pose) for pose in self.poses]))

    @property
    def zoom(self) -> float:
        """The median number of window pixels for each frame pixel."""
        return float(1 / np.median([scale_of(cut) for cut in self.cuts]))

    def in_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert (T, 2) positions in the windows, one for each frame, to positions in the frames."""
        return np.einsum("tij,tj->ti", self.cuts[:, :2, :2], points) + self.cuts[:, :2, 2]


def track_face(frames: Frames) -> FaceTrack:
    """Follow the position, size and roll of the largest face through a video.

    Only a small window of each frame is kept, so memory does not grow with the frame size.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and gray images. It is looped over more than once, so pass a list or a `VideoFile`.

    Returns
    -------
    FaceTrack
        The pose of the face in each frame.

    Raises
    ------
    RecordingError
        If there is no face, or there are fewer than two frames.

    Examples
    --------
    >>> track = track_face(VideoFile("hello.mp4"))  # doctest: +SKIP
    >>> path = track.in_frame(track.centres)  # doctest: +SKIP
    """
    rest, due = iter(frames), -np.inf
    for index, (time, image) in enumerate(rest):
        if time >= due:
            due = time + SEARCH_EVERY
            if (pose := find_pose(image)) is not None:
                again = frames if index else chain([(time, image)], rest)  # which saves opening a file twice
                track, nearer = _follow(again, time, image, pose)
                return track if nearer is None else _follow(frames, *nearer)[0]
    raise RecordingError("no face was found" if due > -np.inf else "it has no frames")


def _follow(
    frames: Frames, since: float, picture: np.ndarray, start: np.ndarray
) -> tuple[FaceTrack, tuple[float, np.ndarray, np.ndarray] | None]:
    """Track the face with this pose in the picture from time `since`. Also give a nearer one that stays."""
    reference, pose = UpperFace(cut_window(picture, start)), start
    search_due, rivals_due = -np.inf, since + RIVALS_EVERY / 2
    rows, rivals, nearer = [], [], None
    for time, image in frames:
        if time == since:  # a track that went astray before the face was first found ends here
            pose = start
        window, cut = cut_window(image, pose), pose @ FROM_WINDOW
        found = reference.locate(window)
        if found is None and time >= search_due:
            search_due = time + SEARCH_EVERY
            if (detected := find_pose(image, least=scale_of(pose) / 2)) is not None:
                there = cut_window(image, detected)
                near = np.linalg.norm(detected[:2, 2] - pose[:2, 2]) < scale_of(pose) / 2
                # A face that was in that other place while ours was last seen is a bystander's.
                if near or UpperFace(there).locate(cut_window(picture, detected)) is None:
                    found = reference.locate(there)
                if found is None and near and time > since:  # its looks have changed
                    reference, found = UpperFace(there), IN_WINDOW
                if found is not None:
                    window, cut = there, detected @ FROM_WINDOW
        if found is not None:
            pose, picture, search_due = cut @ found, image, -np.inf
        if time >= rivals_due:
            rivals_due = time + RIVALS_EVERY
            centre, size = pose[:2, 2].astype(int).tolist(), scale_of(pose)
            others = cv2.circle(image.copy(), centre, int(size / 2), 0, cv2.FILLED)
            rival = find_pose(others, least=LARGER * size, turns=(0,))
            rivals.append(rival is not None)
            if rival is not None and nearer is None:
                nearer = time, image, rival
        rows.append((time, window, cut, IN_WINDOW if found is None else found, found is not None))
    if len(rows) < 2:
        raise RecordingError("it has only one frame")
    times, windows, cuts, poses, seen = zip(*rows, strict=True)
    if not any(seen):
        raise RecordingError("no face was found")
    track = FaceTrack(
        np.array(times), list(windows), np.array(cuts), np.array(poses), np.array(seen), picture.shape
    )
    # The first face to be seen was in the background if a larger one is mostly seen beside it.
    return _steadied(track), nearer if 2 * sum(rivals) > len(rivals) else None


def _steadied(track: FaceTrack) -> FaceTrack:
    """Take the noise out of the poses, bridge their gaps, and fit their box and roll to the whole clip."""
    times, seen = track.times, np.flatnonzero(track.seen)
    poses = (track.cuts @ track.poses)[seen]
    rolls = np.unwrap(np.arctan2(poses[:, 1, 0], poses[:, 0, 0]))
    path = np.column_stack([poses[:, :2, 2], np.log([scale_of(pose) for pose in poses]), rolls])
    path[:, 2:] -= np.clip(path[:, 2:] - np.median(path[:, 2:], axis=0), -STILL, STILL)
    bridged = zip(*(np.interp(times, times[seen], values) for values in path.T), strict=True)
    poses = np.linalg.inv(track.cuts) @ [similarity(x, y, np.exp(size), roll) for x, y, size, roll in bridged]
    samples = [seen[len(seen) * sixths // 6] for sixths in (1, 3, 5)]
    correction, _ = level_pose([(track.windows[index], poses[index]) for index in samples], step=1.5)
    return replace(track, poses=poses if correction is None else poses @ correction)
