"""Frames that are stored as numbered image files."""

import io
import math
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import median_low

import cv2
import numpy as np
from PIL import Image

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.losses import MAX_SECONDS, check_length
from chavf_lib.mouth.media import MAX_PIXELS

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp", ""}


class ImageFiles:
    """The (seconds, gray image) frames of image files, which each loop reads anew."""

    def __init__(self, paths: Sequence[Path], times: Sequence[float], limit: float = MAX_SECONDS) -> None:
        check_length(times[-1] - times[0], limit)
        self.paths, self.times = paths, times

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        for time, path in zip(self.times, self.paths, strict=True):
            yield time, read_image(path, cv2.IMREAD_GRAYSCALE)


def read_image(path: Path, flags: int) -> np.ndarray:
    """Read an image with OpenCV's `flags`, once its header has shown a size within the limit."""
    try:
        content = path.read_bytes()  # OpenCV cannot open a path with accents on Windows
    except OSError as error:
        raise RecordingError(f"{path.name} cannot be read ({error.strerror})") from error
    image = None
    try:
        if math.prod(Image.open(io.BytesIO(content)).size) > MAX_PIXELS:
            raise Image.DecompressionBombError
        image = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except Image.DecompressionBombError:
        raise RecordingError(f"{path.name} is larger than the limit of {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, cv2.error) as error:
        if re.search("Insufficient memory|bad.alloc", str(error)):
            raise MemoryError("OpenCV ran out of memory") from error
    if image is None:
        raise RecordingError(f"{path.name} cannot be read as an image")
    return image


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


def frame_times(numbers: Collection[int], rate: float, step: int | None = None) -> tuple[float, ...]:
    """The seconds of frame numbers, in rising order, so that a missing image leaves a gap.

    The numbers rise by `step` from one frame to the next: by default, by as much as they usually do.
    """
    rising = sorted(numbers)
    step = step or median_low(np.diff(rising).tolist() or [1])
    return tuple((number - rising[0]) / step / rate for number in rising)
