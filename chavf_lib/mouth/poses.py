"""Measuring the position, size and roll of a face in one picture.

A pose is a 3x3 similarity transform from the level face, with its centre at 0 and a box of side 1, to pixels.
"""

import math

import cv2
import numpy as np

from chavf_lib.mouth.faces import GROWTH, SEARCH_SIZE, detect_face

FACE = 128  # pixels across the face in a window
WINDOW = 192  # pixels across a window
TURNS = (0, -25, 25)  # degrees by which a picture is turned, since the detector finds only upright faces
MIN_MATCH = 0.5  # correlation with the upper face, under which a window does not show it
SYMMETRIC = 0.6  # correlation with its mirror image, from which a box surely holds a face
_SEARCHED = 224  # pixels across the picture in which a box is measured
_SAMPLING = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def similarity(x: float, y: float, scale: float = 1.0, roll: float = 0.0) -> np.ndarray:
    """Make the 3x3 transform that scales, turns clockwise by `roll` radians, and moves 0 to (x, y)."""
    cos, sin = scale * math.cos(roll), scale * math.sin(roll)
    return np.array([[cos, -sin, x], [sin, cos, y], [0.0, 0.0, 1.0]])


def scale_of(pose: np.ndarray) -> float:
    """Give the scale of a similarity transform, which for a pose is the side of the face box."""
    return math.hypot(pose[0, 0], pose[1, 0])


IN_WINDOW = similarity((WINDOW - 1) / 2, (WINDOW - 1) / 2, FACE)
FROM_WINDOW = np.linalg.inv(IN_WINDOW)


def view(image: np.ndarray, pose: np.ndarray, width: float, side: int) -> np.ndarray:
    """Sample a level square of `side` pixels round the origin of a pose, which spans `width` face boxes."""
    corner = -width * (side - 1) / side / 2
    to_image = pose[:2] @ similarity(corner, corner, width / side)
    return cv2.warpAffine(image, to_image, (side, side), flags=_SAMPLING, borderMode=cv2.BORDER_REPLICATE)


def cut_window(image: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Cut a window out of an image, in which the face with this pose has the pose `IN_WINDOW`."""
    fine = max(round(scale_of(pose) / FACE), 1)  # the pixels of a large face are averaged, against aliasing
    window = view(image, pose, WINDOW / FACE, fine * WINDOW)
    return cv2.resize(window, (WINDOW, WINDOW), interpolation=cv2.INTER_AREA) if fine > 1 else window


def find_pose(image: np.ndarray, least: float = 0, turns: tuple[float, ...] = TURNS) -> np.ndarray | None:
    """Find the pose of the largest face whose box has at least `least` pixels, or give None."""
    shrink = max(1, min(image.shape) // SEARCH_SIZE)  # a whole factor is several times quicker
    small = cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    (height, width), side, found = small.shape, min(small.shape), []
    for turn in np.radians(turns):
        back = similarity(width / 2, height / 2, 1, turn) @ similarity(-width / 2, -height / 2)
        turned = cv2.warpAffine(small, back[:2], (width, height), flags=_SAMPLING) if turn else small
        if face := detect_face(turned, sizes=(max(least / shrink, side / 8), side) if least else None):
            pose = similarity((shrink - 1) / 2, (shrink - 1) / 2, shrink) @ back @ similarity(*face)
            correction, symmetry = level_pose([(cut_window(image, pose), IN_WINDOW)], step=5)
            if correction is not None:
                found.append((symmetry * face.size, pose @ correction))
                if (
                    face.size > side / 3 and symmetry > SYMMETRIC
                ):  # else it may be a false box on a tilted face
                    break
    return max(found, key=lambda one: one[0])[1] if found else None


def level_pose(samples: list[tuple[np.ndarray, np.ndarray]], step: float) -> tuple[np.ndarray | None, float]:
    """Find the correction of a rough pose, from windows and that pose in each, and the face's symmetry.

    The roll is that at which the mean face is most symmetric, within four times `step` degrees. The box is
    the mean of the detector's boxes on the level face. The correction is None if there are none.
    """
    faces = np.array([cut_window(*sample) for sample in samples])
    detail = _detail(np.asarray(faces.mean(axis=0, dtype=np.float32), np.uint8))
    rolls = np.radians(step * np.arange(-4, 5))
    scores = np.array([_symmetry(detail, roll) for roll in rolls])
    near_best = np.exp(12 * (scores - scores.max()) / (np.ptp(scores) + 1e-9))
    level, boxes = similarity(0, 0, 1, near_best @ rolls / near_best.sum()), []
    for index, (window, pose) in enumerate(samples):
        zoom = GROWTH ** ((index + 0.5) / len(samples) - 0.5)  # to average out the detector's steps of size
        picture = view(window, pose @ level, zoom * _SEARCHED / FACE, _SEARCHED)
        if face := detect_face(picture, sizes=(0.7 * FACE, 1.4 * FACE)):
            boxes.append(zoom / FACE * (face - np.array([1, 1, 0]) * (_SEARCHED - 1) / 2))
    return (level @ similarity(*np.mean(boxes, axis=0)) if boxes else None), scores.max()


def _symmetry(detail: np.ndarray, roll: float) -> float:
    """Correlate the eyes, nose and mouth with their mirror image, about the best axis that has this roll."""
    face = view(detail, similarity(WINDOW / 4, WINDOW / 4, FACE / 2, roll), 1, FACE // 2)[16:58]
    return float(cv2.matchTemplate(face[:, 5:-5], cv2.flip(face[:, 13:-13], 1), cv2.TM_CCOEFF_NORMED).max())


def _detail(window: np.ndarray) -> np.ndarray:
    """Halve a window, and divide it by its local mean, which leaves what changes little with the light."""
    half = cv2.pyrDown(window)
    return cv2.divide(half, cv2.blur(half, (11, 11)), scale=128)


class UpperFace:
    """The eyes and nose in one level window, which speech does not move, to be found again in others."""

    TOP, LEFT, BOTTOM, RIGHT = 30, 25, 57, 71  # in a halved window
    POINTS = np.array([(x, y) for x in (31, 42, 53, 64) for y in (35, 42, 49, 55)], np.float32)

    def __init__(self, window: np.ndarray) -> None:
        self.detail = _detail(window)
        self.contrast = self._contrast(self.detail)

    def locate(self, window: np.ndarray) -> np.ndarray | None:
        """Find the face's pose in a window by Lucas-Kanade flow, or give None if it is not there."""
        detail, stop = _detail(window), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            self.detail, detail, self.POINTS, self.POINTS.copy(), winSize=(12, 12), maxLevel=2, criteria=stop
        )
        fit = _fit_similarity(self.POINTS, moved)
        held = cv2.warpAffine(detail, fit[:2], (self.RIGHT, self.BOTTOM), flags=_SAMPLING)
        if self._contrast(held) @ self.contrast < MIN_MATCH or not 0.7 < scale_of(fit) < 1.4:
            return None
        fit[:2, 2] *= 2
        return fit @ IN_WINDOW

    def _contrast(self, detail: np.ndarray) -> np.ndarray:
        """Give the eyes and nose a mean of 0 and a length of 1, so that a dot product is a correlation."""
        area = detail[self.TOP : self.BOTTOM, self.LEFT : self.RIGHT]
        values = area.ravel() - cv2.mean(area)[0]
        return values / math.sqrt(values @ values + 1e-9)


def _fit_similarity(points: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """Fit a similarity transform by reweighted least squares, in which a blinking eye counts for little.

    With points as complex numbers, the transform is a straight line: after = gain * before + shift.
    """
    before, after = (one.view(np.complex64).ravel().astype(complex) for one in (points, moved))
    terms = np.array([before, after, before * before.conj(), after * before.conj()])
    weights = np.ones(len(before))
    for tolerance in 3, 1, 0.5, 0.5:  # pixels
        source, target, square, product = (terms @ weights / weights.sum()).tolist()
        gain = (product - target * source.conjugate()) / (square - abs(source) ** 2 + 1e-9)
        shift = target - gain * source
        if (errors := np.abs(gain * before + shift - after)).max() < 0.7:
            break
        weights = (1 + (errors / tolerance) ** 2) ** -2
    return np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag], [0, 0, 1]])
