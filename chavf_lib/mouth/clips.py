"""A clip in any of the forms that users bring: a video file, a folder of images or an array."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.arrays import AVLETTERS_RATE, read_avletters_matrix, read_video_array
from chavf_lib.mouth.clip import CROP_SIZE, Mouth
from chavf_lib.mouth.images import ImageFiles, frame_times, numbered_images
from chavf_lib.mouth.losses import MAX_SECONDS
from chavf_lib.mouth.media import VideoFile
from chavf_lib.mouth.tracking import Frames

FRAME_RATE = 25.0  # of a folder of images or an array, unless it is given
RATES = (1, 1000)


def open_frames(path: Path | str, rate: float = FRAME_RATE, limit: float = MAX_SECONDS) -> Frames:
    """Open a clip as gray frames with their times.

    Parameters
    ----------
    path : Path or str
        A video file, a folder of numbered images, a .npy or .npz file, or a .mat file of AVLetters.
        An array is (T, H, W), or (T, H, W, C) with 1, 3 (RGB) or 4 (RGBA) colours. It holds numbers from
        0 to 255, or floats from 0 to 1. Of several in a .npz file, ``video``, ``frames`` or ``data`` is read.
    rate : float
        Frames a second of a folder or a NumPy array. A video file has its own, and a .mat file has 25.
    limit : float
        The seconds that the clip may last.

    Returns
    -------
    iterable of (float, (H, W) uint8 array)
        Seconds from the first frame, and the image. It can be looped over more than once. After a loop over
        a video file, its ``notes`` say what damage was met.

    Raises
    ------
    RecordingError
        With the cause, here or during a loop, if the clip cannot be read or passes a limit.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/clip.npy", np.ones((3, 96, 96)))
    ...     [(seconds, int(image.max())) for seconds, image in open_frames(f"{folder}/clip.npy", 10)]
    [(0.0, 255), (0.1, 255), (0.2, 255)]
    """
    path, rate = Path(path), frame_rate(str(rate))
    if path.is_dir():
        images = numbered_images(path)
        return ImageFiles(list(images.values()), frame_times(images, rate), limit)
    if not is_array(path):
        return VideoFile(path, limit)
    if path.suffix.lower() == ".mat":
        video, rate = read_avletters_matrix(path, limit), AVLETTERS_RATE
    else:
        video = read_video_array(path, rate, limit)
    return [(index / rate, image) for index, image in enumerate(video)]


def is_array(path: Path) -> bool:
    """Whether a clip is a NumPy or MATLAB file, which has no sound and usually shows only the mouth."""
    return path.suffix.lower() in (".npy", ".npz", ".mat")


def resize_mouth(frames: Frames) -> Mouth:
    """Make 50x50 mouth crops of frames that already show only the mouth.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and images of any size, as `open_frames` gives them. There must be at least two.

    Returns
    -------
    Mouth
        The images, resized with area interpolation, and any notes that the frames have.

    Examples
    --------
    >>> resize_mouth([(n / 25, np.zeros((60, 80), np.uint8)) for n in range(4)]).gray.shape
    (4, 50, 50)
    """
    size = (CROP_SIZE, CROP_SIZE)
    crops = {time: cv2.resize(image, size, interpolation=cv2.INTER_AREA) for time, image in frames}
    if len(crops) < 2:
        raise RecordingError("it has only one frame" if crops else "it has no frames")
    notes = getattr(frames, "notes", ())
    return Mouth(np.array(list(crops.values())), np.array(list(crops)) - min(crops), notes=notes)


def frame_rate(text: str) -> float:
    """Read a number of frames a second, from 1 to 1000, with a decimal point or comma.

    Examples
    --------
    >>> frame_rate("29,97")
    29.97
    """
    with suppress(ValueError):
        if RATES[0] <= (rate := float(text.replace(",", "."))) <= RATES[1]:
            return rate
    raise RecordingError(f"the rate must be from {RATES[0]} to {RATES[1]} frames a second, not {text!r}")
