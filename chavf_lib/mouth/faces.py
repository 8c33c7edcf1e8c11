"""Viola-Jones face detection (Sui et al. 4.1.1)."""

from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import NamedTuple

import cv2
import numpy as np

from chavf_lib.errors import ChavfError

SEARCH_SIZE = 240  # pixels: frames are shrunk until their shorter side has this length
CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
GROWTH = 1.1  # from one size of box to the next
NEIGHBOURS = 3  # a face needs more hits than this


class Face(NamedTuple):
    """A square box round a face.

    Attributes
    ----------
    x, y : float
        Its centre, in pixels from the image's top left corner.
    size : float
        Its side, in pixels.
    """

    x: float
    y: float
    size: float


def detect_face(
    image: np.ndarray, *, shrink: float | None = None, sizes: tuple[float, float] | None = None
) -> Face | None:
    """Find the largest frontal face in an image, with the Viola-Jones detector.

    Parameters
    ----------
    image : (H, W) uint8 array
        A gray image.
    shrink : float, optional
        The image is made this many times smaller for the search. By default its shorter side becomes at
        most 240 pixels.
    sizes : (float, float), optional
        The least and the most side of a face box, in pixels of `image`. By default, from an eighth of the
        shorter side up.

    Returns
    -------
    Face or None
        The face's box in `image`, or None if there is no face.

    Examples
    --------
    >>> detect_face(np.zeros((120, 160), np.uint8)) is None
    True
    """
    if image.ndim != 2 or image.dtype != np.uint8:
        raise ChavfError(f"a face is looked for in an (H, W) uint8 image, not {image.shape} {image.dtype}")
    if sizes is None:  # small faces take far longer to look for, and matter only if there is no large one
        side = min(image.shape)
        large = detect_face(image, shrink=shrink, sizes=(side / 3, side))
        if large and large.size > 1.2 * side / 3:  # or the limit may have cut off some of its boxes
            return large
        sizes = side / 8, side
    shrink = shrink or max(1.0, min(image.shape) / SEARCH_SIZE)
    least, most = (round(size / shrink) for size in sizes)
    small = cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    boxes = _detector(get_ident()).detectMultiScale(
        small, GROWTH, NEIGHBOURS, 0, (least, least), (most, most)
    )
    if len(boxes) == 0:
        return None
    x, y, size, _ = (float(value) * shrink for value in max(boxes, key=lambda box: (box[2], *box[:2])))
    return Face(x + size / 2 - 0.5, y + size / 2 - 0.5, size)


@lru_cache(maxsize=64)
def _detector(thread: int) -> "cv2.CascadeClassifier":
    """Each thread has its own, because a detector holds the image that it is searching."""
    # The file is read here because OpenCV cannot open a path with accents on Windows.
    stored = cv2.FileStorage(CASCADE.read_text("utf-8"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    detector = cv2.CascadeClassifier()
    detector.read(stored.getFirstTopLevelNode())
    return detector
