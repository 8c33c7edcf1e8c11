"""From a tracked face to mouth crops, in gray video (Sui et al. 4.1.1)."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import CROP_SIZE, Mouth
from chavf_lib.mouth.media import VideoFile, memory_errors
from chavf_lib.mouth.tracking import Frames, Track, track_face

# Lengths are fractions of the face box's side.
CROP_WIDTH = 0.45
BELOW_CENTRE = 0.30  # the usual place of the lip line: 0.80 of the box's height
SPREAD = 0.05  # how far from there it tends to be
MIN_SEEN = 0.5  # share of frames that must show the face


def read_mouth(path: Path | str, *, width: float = CROP_WIDTH) -> Mouth:
    """Read a video file of a face and crop the mouth from each frame.

    Parameters
    ----------
    path : Path or str
        A video file in any format that FFmpeg reads.
    width : float
        The side of a crop, as a share of the side of the face box.

    Returns
    -------
    Mouth
        The (T, 50, 50) uint8 crops, their times, and notes on frames that were bridged.

    Raises
    ------
    RecordingError
        If the file cannot be used, or under half of its frames show a face. The message says why.

    Examples
    --------
    >>> read_mouth("hello.mp4").gray.shape  # doctest: +SKIP
    (75, 50, 50)
    """
    video = VideoFile(path)
    mouth = find_mouth(video, width=width)
    return replace(mouth, notes=mouth.notes + video.notes)


@memory_errors()
def find_mouth(frames: Frames, *, width: float = CROP_WIDTH) -> Mouth:
    """Crop the mouth from each frame of a video of a face.

    A frame without a face is cropped where its neighbours had the mouth.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and gray images. It is looped over more than once, so pass a list or a `VideoFile`.
    width : float
        The side of a crop, as a share of the side of the face box.

    Returns
    -------
    Mouth
        The (T, 50, 50) uint8 crops, their times, and notes on frames that were bridged.

    Raises
    ------
    RecordingError
        If under half of the frames show a face.

    Examples
    --------
    >>> mouth = find_mouth([(n / 25, image) for n, image in enumerate(images)])  # doctest: +SKIP
    """
    track = track_face(frames)
    missing = int((~track.seen).sum())
    if track.seen.mean() < MIN_SEEN:
        raise RecordingError(f"no face was found in {missing} of {len(track.seen)} frames")
    gray = _crops(track, mouth_centres(track), width)
    # A blank frame holds the nearest mouth, since a jump to black would outweigh any lip movement.
    shown = np.flatnonzero(track.seen | (gray.std(axis=(1, 2)) > 0.25 * gray[track.seen].std()))
    nearest = np.rint(np.interp(np.arange(len(gray)), shown, np.arange(len(shown)))).astype(int)
    notes = (f"{missing} frame(s) without a face were bridged",) if missing else ()
    return Mouth(gray[shown[nearest]], track.times, notes=notes)


def mouth_centres(track: Track) -> np.ndarray:
    """Locate the mouth in each window of a tracked face.

    The centre is one point of the face, so it moves with the head and not with the lips. OpenCV ships no
    mouth detector. The lip line is the dark, wide valley near its usual place in the mean face, and the
    middle of the mouth is the axis about which that face is most symmetric.

    Parameters
    ----------
    track : Track
        The result of `track_face`.

    Returns
    -------
    (T, 2) array
        The x and y of the mouth's centre, in window pixels. `track.in_frame` gives frame pixels.

    Examples
    --------
    >>> in_frames = track.in_frame(mouth_centres(track))  # doctest: +SKIP
    """
    guess = track.centres + np.array([0, BELOW_CENTRE * track.size])
    width = 0.6
    face = _crops(track, guess, width)[track.seen].mean(axis=0, dtype=np.float32)
    steps = (np.arange(CROP_SIZE) - (CROP_SIZE - 1) / 2) * width / CROP_SIZE
    detail = cv2.GaussianBlur(face, (0, 0), 0.8) - cv2.GaussianBlur(face, (0, 0), 3)

    # Convolving a row with itself compares it with its mirror image about every half pixel.
    symmetry = np.sum([np.convolve(row, row) for row in detail * np.exp(-0.5 * (steps / 0.2) ** 2)], axis=0)
    across = _favoured(symmetry, np.linspace(steps[0], steps[-1], len(symmetry)))
    valley = -detail @ (np.abs(steps - across) < 0.14)
    return guess + track.size * np.array([across, _favoured(valley, steps)])


def _favoured(evidence: np.ndarray, places: np.ndarray) -> float:
    """The place that has strong evidence and lies near 0, averaged over close rivals."""
    weight = (np.maximum(evidence, 0) * np.exp(-0.5 * (places / SPREAD) ** 2)).astype(float) ** 4
    return float(weight @ places / weight.sum()) if weight.any() else 0.0


def _crops(track: Track, centres: np.ndarray, width: float) -> np.ndarray:
    step = width * track.size / CROP_SIZE
    corners = centres - step * (CROP_SIZE - 1) / 2
    return np.array(
        [
            cv2.warpAffine(
                window,
                np.array([[step, 0, x], [0, step, y]]),
                (CROP_SIZE, CROP_SIZE),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for window, (x, y) in zip(track.windows, corners, strict=True)
        ]
    )
