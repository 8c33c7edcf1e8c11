"""A user's clip: a video file, or a folder with an image for each frame."""

import re
from contextlib import suppress
from pathlib import Path
from statistics import median_low

import numpy as np

from chavf_lib.corpora.recordings.depth import KinectImages
from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo
from chavf_lib.corpora.recordings.precropped import MouthImages, MouthVideo
from chavf_lib.errors import RecordingError
from chavf_lib.mouth.depth import RgbdRig
from chavf_lib.mouth.media import MAX_SECONDS

FRAME_RATE = 25.0  # of a folder of frames, unless it is given
RATES = (1, 1000)
IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp", ""}
MOST_UNPAIRED = 0.25  # share of an utterance's frames


def gray_clip(path: Path, rate: float, *, cropped: bool) -> FaceVideo | FaceImages | MouthVideo | MouthImages:
    """The recording at `path`: of a whole face, or of only the mouth. A folder has `rate` frames a second."""
    if not path.is_dir():
        return MouthVideo(path) if cropped else FaceVideo(path)
    images = numbered_images(path)
    paths, times = tuple(images.values()), frame_times(list(images), rate)
    return MouthImages(paths, times) if cropped else FaceImages(paths, times, None)


def depth_clip(
    colour: dict[int, Path], depth: dict[int, Path], rate: float, rig: RgbdRig, icp: bool
) -> KinectImages:
    """The recording of colour and depth images that are paired by their numbers."""
    paired, notes = pair_images(colour, depth)
    paths = tuple(colour[n] for n in paired), tuple(depth[n] for n in paired)
    return KinectImages(*paths, frame_times(paired, rate), rig, icp, notes)


def pair_images(colour: dict[int, Path], depth: dict[int, Path]) -> tuple[list[int], tuple[str, ...]]:
    """The numbers that both have, and a note if some are left over."""
    paired, unpaired = sorted(colour.keys() & depth.keys()), sorted(colour.keys() ^ depth.keys())
    notes = tuple(
        f"{len(colour)} colour and {len(depth)} depth images: {(colour | depth)[n].name} has no partner"
        for n in unpaired[:1]
    )
    if len(unpaired) > MOST_UNPAIRED * len(colour | depth):
        raise RecordingError(notes[0])
    return paired, notes


def numbered_images(folder: Path, *, depth: bool = False) -> dict[int, Path]:
    """A folder's images in the order of their numbers, so that 2.jpg comes before 10.jpg.

    If only some have "depth" in their names, `depth` chooses between those and the others.
    """
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise RecordingError(
            f"{folder.name} cannot be read as a folder of frames ({error.strerror})"
        ) from error
    images = [
        path
        for path in paths
        if path.suffix.lower() in IMAGE_SUFFIXES and re.match(r"(?!\.).*\d", path.stem) and path.is_file()
    ]
    images = [path for path in images if ("depth" in path.name.lower()) == depth] or images
    if not images:
        raise RecordingError(f"the folder {folder.name} holds no numbered images, such as 1.jpg")
    # Of the numbers in a name such as take2_017_cam1.jpg, the frame's is the one that changes.
    columns = zip(*(map(int, reversed(re.findall(r"\d+", path.stem))) for path in images), strict=False)
    numbered: dict[int, Path] = {}
    for number, path in zip(max(columns, key=lambda column: len(set(column))), images, strict=True):
        if numbered.setdefault(number, path) != path:
            raise RecordingError(f"{numbered[number].name} and {path.name} have the same frame number")
    return dict(sorted(numbered.items()))


def frame_rate(typed: str) -> float:
    """Frames a second, with a decimal point or comma."""
    with suppress(ValueError):
        if RATES[0] <= (rate := float(typed.replace(",", "."))) <= RATES[1]:
            return rate
    raise RecordingError(f"the rate must be from {RATES[0]} to {RATES[1]} frames a second, not {typed!r}")


def frame_times(numbers: list[int], rate: float) -> tuple[float, ...]:
    """Seconds for rising frame numbers. Their usual step is one frame, so a missing image leaves a gap."""
    step = median_low(np.diff(numbers).tolist() or [1])
    times = tuple((number - numbers[0]) / step / rate for number in numbers)
    if times[-1] > MAX_SECONDS:
        raise RecordingError(
            f"frames {numbers[0]} to {numbers[-1]} at {rate:g} a second pass the limit of {MAX_SECONDS} s"
        )
    return times
