"""From a tracked face to mouth crops, in gray video (Sui et al. 4.1.1)."""

from pathlib import Path

import cv2
import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth.clip import CROP_SIZE, Mouth
from chavf_lib.mouth.clips import FRAME_RATE, open_frames, resize_mouth
from chavf_lib.mouth.media import memory_errors
from chavf_lib.mouth.poses import similarity, view
from chavf_lib.mouth.tracking import FaceTrack, Frames, track_face

# Lengths are fractions of the face box's side.
CROP_WIDTH = 0.45
BELOW_CENTRE = 0.30  # the usual place of the lip line: 0.80 of the box's height
SPREAD = 0.05  # how far from there it tends to be
MIN_SEEN = 0.5  # share of frames that must show the face and its mouth
LIPS = ((-0.15, 0), (0.15, 0), (0, 0.05))  # their corners and lower edge, from the mouth's centre
MAX_WIDTH = 0.9  # of a crop that lies within the tracker's window


def read_mouth(
    path: Path | str, *, width: float = CROP_WIDTH, cropped: bool = False, rate: float | None = None
) -> Mouth:
    """Read a clip of a face and crop the mouth from each frame.

    Parameters
    ----------
    path : Path or str
        A video file, a folder of numbered images, or an array in a .npy, .npz or .mat file.
    width : float
        The side of a crop, as a share of the side of the face box.
    cropped : bool
        Whether the clip shows only the mouth. Its frames are then only resized.
    rate : float, optional
        Frames a second of a folder or a NumPy array; by default 25. Other files have a rate of their own.

    Returns
    -------
    Mouth
        The (T, 50, 50) uint8 crops, their times, and notes on bridged frames and on damage to the file.

    Raises
    ------
    RecordingError
        If the clip cannot be used, under half of its frames show a face, or it has a rate of its own that is
        not `rate`. The message says why.

    Examples
    --------
    >>> read_mouth("hello.mp4").gray.shape  # doctest: +SKIP
    (75, 50, 50)
    """
    if cropped and width != CROP_WIDTH:
        raise ChavfError("width is a share of the face, so it cannot be given for a clip that is cropped")
    try:
        frames = open_frames(path, FRAME_RATE if rate is None else rate)
        mouth = resize_mouth(frames) if cropped else find_mouth(frames, width=width)
    except RecordingError as error:
        hint = " If it shows only the mouth, give cropped=True." if "no face" in str(error) else ""
        error.add_note(f"The clip is {path}.{hint}")
        raise
    if rate is not None and not Path(path).is_dir() and abs(mouth.rate / rate - 1) > 0.03:
        raise RecordingError(f"its rate is given as {rate:g}, but it has {mouth.rate:g} frames a second")
    return mouth


@memory_errors()
def find_mouth(frames: Frames, *, width: float = CROP_WIDTH) -> Mouth:
    """Crop a level mouth of constant size from each frame of a video of a face.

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
        The (T, 50, 50) uint8 crops, their times, and notes on bridged frames and on damage to the file.

    Raises
    ------
    RecordingError
        If under half of the frames show a face with its mouth inside the picture.

    Examples
    --------
    >>> mouth = find_mouth([(n / 25, image) for n, image in enumerate(images)])  # doctest: +SKIP
    """
    if not 0 < width <= MAX_WIDTH:
        raise ChavfError(f"width must be above 0 and at most {MAX_WIDTH}, not {width}")
    track = track_face(frames)
    missing, count = int((~track.seen).sum()), len(track.seen)
    if track.seen.mean() < MIN_SEEN:
        raise RecordingError(f"no face was found in {missing} of {count} frames")
    centre = _mouth_on_face(track)
    lips = np.array([track.in_frame(track.poses[:, :2] @ [*point, 1]) for point in centre + LIPS])
    outside = int((track.seen & ((lips < 0) | (lips > track.shape[::-1])).any(axis=(0, 2))).sum())
    if count - missing - outside < MIN_SEEN * count:
        raise RecordingError(f"the mouth is outside the picture in {outside} of {count} frames")
    gray = _crops(track, centre, width)
    # A blank frame holds the nearest mouth, since a jump to black would outweigh any lip movement.
    shown = np.flatnonzero(track.seen | (gray.std(axis=(1, 2)) > 0.25 * gray[track.seen].std()))
    nearest = np.rint(np.interp(np.arange(len(gray)), shown, np.arange(len(shown)))).astype(int)
    notes: tuple[str, ...] = (f"{missing} frame(s) without a face were bridged",) if missing else ()
    notes += (f"the mouth is outside the picture in {outside} frame(s)",) if outside else ()
    return Mouth(gray[shown[nearest]], track.times, notes=notes + getattr(frames, "notes", ()))


def mouth_centres(track: FaceTrack) -> np.ndarray:
    """Locate the mouth in each window of a tracked face.

    The centre is one point of the face, so it moves with the head and not with the lips. OpenCV ships no
    mouth detector. The lip line is the dark, wide valley near its usual place in the mean face, and the
    middle of the mouth is the axis about which that face is most symmetric.

    Parameters
    ----------
    track : FaceTrack
        The result of `track_face`.

    Returns
    -------
    (T, 2) array
        The x and y of the mouth's centre, in window pixels. `track.in_frame` gives frame pixels.

    Examples
    --------
    >>> in_frames = track.in_frame(mouth_centres(track))  # doctest: +SKIP
    """
    return track.poses[:, :2] @ [*_mouth_on_face(track), 1]


def _mouth_on_face(track: FaceTrack) -> np.ndarray:
    guess = np.array([0, BELOW_CENTRE])
    width = 0.6
    face = _crops(track, guess, width)[track.seen].mean(axis=0, dtype=np.float32)
    steps = (np.arange(CROP_SIZE) - (CROP_SIZE - 1) / 2) * width / CROP_SIZE
    detail = cv2.GaussianBlur(face, (0, 0), 0.8) - cv2.GaussianBlur(face, (0, 0), 3)

    # Convolving a row with itself compares it with its mirror image about every half pixel.
    symmetry = np.sum([np.convolve(row, row) for row in detail * np.exp(-0.5 * (steps / 0.2) ** 2)], axis=0)
    across = _favoured(symmetry, np.linspace(steps[0], steps[-1], len(symmetry)))
    valley = -detail @ (np.abs(steps - across) < 0.14)
    return guess + np.array([across, _favoured(valley, steps)])


def _favoured(evidence: np.ndarray, places: np.ndarray) -> float:
    """The place that has strong evidence and lies near 0, averaged over close rivals."""
    weight = (np.maximum(evidence, 0) * np.exp(-0.5 * (places / SPREAD) ** 2)).astype(float) ** 4
    return float(weight @ places / weight.sum()) if weight.any() else 0.0


def _crops(track: FaceTrack, centre: np.ndarray, width: float) -> np.ndarray:
    pairs = zip(track.windows, track.poses @ similarity(*centre), strict=True)
    return np.array([view(window, pose, width, CROP_SIZE) for window, pose in pairs])
