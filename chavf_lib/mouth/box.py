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
    """In pixels, from the frame's top left corner."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def under(cls, face: Face) -> Self:
        """Centred where the lips usually are, in the lower half of the face."""
        width, height = WIDTH * face.size, HEIGHT * face.size
        top = face.y + BELOW_CENTRE * face.size - height / 2
        return cls(int(face.x - width / 2), int(top), round(width), round(height))

    def cut(self, image: np.ndarray) -> np.ndarray:
        left, top, width, height = self
        if min(left, top) < 0 or left + width > image.shape[1] or top + height > image.shape[0]:
            raise RecordingError(
                f"its mouth box {tuple(self)} leaves the {image.shape[1]}x{image.shape[0]} frame"
            )
        return resized(image[top : top + height, left : left + width])


def resized(image: np.ndarray) -> np.ndarray:
    smooth = cv2.INTER_AREA if min(image.shape) > SIZE else cv2.INTER_LINEAR
    return cv2.resize(image, (SIZE, SIZE), interpolation=smooth)


def first_box(frames: Iterable[tuple]) -> MouthBox:
    """From the first of some (seconds, image) frames that shows a face."""
    for _, image, *_ in frames:
        if face := detect_face(image):
            return MouthBox.under(face)
    raise RecordingError("no face was found")


@memory_errors()
def boxed_mouth(frames: Iterable[tuple], box: MouthBox | None = None) -> Mouth:
    """The 80x80 gray crops of (seconds, image) frames, which are looped over twice if no `box` is given."""
    box = box or first_box(frames)
    crops = {time: box.cut(image) for time, image, *_ in frames}
    if len(crops) < 2:
        raise RecordingError("it has only one frame" if crops else "it has no frames")
    notes = getattr(frames, "notes", ())
    return Mouth(np.array(list(crops.values())), np.array(list(crops)) - min(crops), notes=notes)
