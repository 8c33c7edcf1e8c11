"""Ahmad et al.'s mouth region (2.2): one box, placed in the first frame and kept for the whole utterance."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import Mouth
from chavf_lib.mouth.cropping import BELOW_CENTRE
from chavf_lib.mouth.faces import Face, detect_face
from chavf_lib.mouth.media import memory_errors

SIZE = 80
WIDTH, HEIGHT = 0.5, 0.375  # of the face box, so that a face of 200 pixels gets the paper's 100x75


class MouthBox(NamedTuple):
    """A rectangle round the mouth that stays in one place for a whole utterance.

    Attributes
    ----------
    left, top : int
        Its corner, in pixels from the frame's top left corner.
    width, height : int
        Its size, in pixels.

    Examples
    --------
    >>> MouthBox.under(Face(x=160, y=120, size=200))
    MouthBox(left=110, top=142, width=100, height=75)
    """

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def under(cls, face: Face) -> Self:
        """Place a box where the lips usually are, in the lower half of a face."""
        width, height = WIDTH * face.size, HEIGHT * face.size
        top = face.y + BELOW_CENTRE * face.size - height / 2
        return cls(int(face.x - width / 2), int(top), round(width), round(height))

    def cut(self, image: np.ndarray) -> np.ndarray:
        """Cut the box out of an (H, W) image, and scale it to 80x80 pixels."""
        left, top, width, height = self
        if min(left, top) < 0 or left + width > image.shape[1] or top + height > image.shape[0]:
            raise RecordingError(
                f"its mouth box {tuple(self)} leaves the {image.shape[1]}x{image.shape[0]} frame"
            )
        return resized(image[top : top + height, left : left + width])


def resized(image: np.ndarray) -> np.ndarray:
    """Scale an (H, W) image to 80x80 pixels."""
    smooth = cv2.INTER_AREA if min(image.shape) > SIZE else cv2.INTER_LINEAR
    return cv2.resize(image, (SIZE, SIZE), interpolation=smooth)


def first_box(frames: Iterable[tuple]) -> MouthBox:
    """Place the mouth box in the first of some (seconds, image) frames that shows a face."""
    for _, image, *_ in frames:
        if face := detect_face(image):
            return MouthBox.under(face)
    raise RecordingError("no face was found")


@memory_errors()
def boxed_mouth(frames: Iterable[tuple], box: MouthBox | None = None) -> Mouth:
    """Crop the same box from each frame of a video.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and gray images. It is looped over twice if no `box` is given.
    box : MouthBox, optional
        By default it is placed in the first frame that shows a face.

    Returns
    -------
    Mouth
        The (T, 80, 80) uint8 crops and their times.

    Examples
    --------
    >>> frames = [(n / 25, np.zeros((240, 320), np.uint8)) for n in range(3)]
    >>> boxed_mouth(frames, MouthBox(110, 142, 100, 75)).gray.shape
    (3, 80, 80)
    """
    box = box or first_box(frames)
    crops = {time: box.cut(image) for time, image, *_ in frames}
    if len(crops) < 2:
        raise RecordingError("it has only one frame" if crops else "it has no frames")
    notes = getattr(frames, "notes", ())
    return Mouth(np.array(list(crops.values())), np.array(list(crops)) - min(crops), notes=notes)
