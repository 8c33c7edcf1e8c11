"""Following one face through a video.

Viola-Jones boxes jitter by a few pixels, which is as much as lips move. So detections say only where
the face is on average, and the movement comes from matching the rigid upper face between frames.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.faces import SEARCH_SIZE, Face, detect_face

Frames = Iterable[tuple[float, np.ndarray]]

FACE = 128  # pixels across the face in a window
WINDOW = 224  # pixels across a window
DETECT_EVERY = 0.3  # seconds
RIVALS_EVERY = 3  # detections, between the looks for a nearer face while there is none
MIN_MATCH = 0.6  # correlation with the upper face, under which a frame counts as having none
LARGER = 1.2  # times the size of a face, from which another counts as nearer
_HEAD = 8  # frames that are kept while the face is first looked for, which mostly saves decoding them twice
_NEAR, _SURE = 5, 0.85  # pixels from its last place, within which so good a match is taken for the best


@dataclass(frozen=True, eq=False)
class Track:
    """The path of a face through T frames, with a small window round it from each frame.

    Attributes
    ----------
    times : (T,) array
        Seconds.
    windows : list of T (224, 224) uint8 arrays
        Images in which the face is about 128 pixels wide.
    origins : (T, 2) array
        The x and y of each window's top left corner in its frame.
    zoom : float
        Window pixels for each frame pixel.
    centres : (T, 2) array
        The x and y of the face's centre in each window.
    size : float
        The side of the face box, in window pixels.
    seen : (T,) bool array
        False where the face was not found and its place is interpolated.
    """

    times: np.ndarray
    windows: list[np.ndarray]
    origins: np.ndarray
    zoom: float
    centres: np.ndarray
    size: float
    seen: np.ndarray

    def in_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert (T, 2) positions in the windows, one for each frame, to positions in the frames."""
        return (points + 0.5) / self.zoom - 0.5 + self.origins


def track_face(frames: Frames) -> Track:
    """Follow the largest face through a video.

    Only a small window of each frame is kept, so memory does not grow with the frame size.

    Parameters
    ----------
    frames : iterable of (float, (H, W) uint8 array)
        Seconds and gray images. It is looped over more than once, so pass a list or a `VideoFile`.

    Returns
    -------
    Track
        Where the face is in each frame.

    Raises
    ------
    RecordingError
        If there is no face, or there are fewer than two frames.

    Examples
    --------
    >>> track = track_face(VideoFile("hello.mp4"))  # doctest: +SKIP
    >>> path = track.in_frame(track.centres)  # doctest: +SKIP
    """
    rest = iter(frames)
    head = list(islice(rest, _HEAD))
    face, sure = _first_face(head)
    if (face := face if sure else _first_face(frames)[0]) is None:
        raise RecordingError("no face was found" if head else "it has no frames")
    track, nearer = _follow(chain(head, rest) if sure else frames, face)
    # The first face to be seen was in the background if a larger one is often seen beside it.
    return track if nearer is None else _follow(frames, nearer[1], since=nearer[0])[0]


def _follow(frames: Frames, face: Face, since: float = 0.0) -> tuple[Track, tuple[float, Face] | None]:
    """Track a face that is there from `since` on. If a nearer face stays in view, also say when it came."""
    side = round(face.size * WINDOW / FACE)
    zoom = WINDOW / side
    times, windows, corners, boxes = [], [], [], {}
    due, centre, looks, glance = since, np.array(face[:2]), 0, False
    rivals: list[tuple[float, Face | None]] = []
    for index, (time, image) in enumerate(frames):
        corner, window = _cut(image, centre, side)
        if time >= due:
            due = time + DETECT_EVERY
            if looks:
                found = _face_in(window, glance)
            else:
                found, glance = _first_look(window)
            if found is None and (moved := detect_face(image, sizes=(0.75 * face.size, 1.35 * face.size))):
                corner, window = _cut(image, np.array(moved[:2]), side)
                found = _face_in(window, glance)
            if found is not None:
                boxes[index] = found
                centre = corner + np.array(found[:2]) / zoom
            if looks % RIVALS_EVERY == 0 or (rivals and rivals[-1][1]):
                rivals.append((time, _larger_face(image, centre, face.size)))
            looks += 1
        times.append(time)
        windows.append(window)
        corners.append(corner)
    if len(times) < 2:
        raise RecordingError("it has only one frame")
    if not boxes:
        raise RecordingError("no face was found")
    origins = np.array(corners, dtype=float)
    centres, seen = _steady_centres(np.array(times), windows, origins * zoom, boxes)
    size = float(np.median([box.size for box in boxes.values()]))
    nearer = [(time, rival) for time, rival in rivals if rival]
    stays = len(nearer) > max(1, looks / 3)
    return Track(np.array(times), windows, origins, zoom, centres, size, seen), nearer[0] if stays else None


def _larger_face(image: np.ndarray, centre: np.ndarray, size: float) -> Face | None:
    shrink = max(1, min(image.shape) // SEARCH_SIZE)  # a whole factor is several times quicker
    face = detect_face(image, shrink=shrink, sizes=(LARGER * size, min(image.shape)))
    return face if face and np.linalg.norm(face[:2] - centre) > face.size / 2 else None


def _first_face(frames: Frames) -> tuple[Face | None, bool]:
    """The first face that is found twice at one size, or else the largest; and whether it is the former.

    A single detection may be a false or a distant one.
    """
    due, faces = 0.0, list[Face]()
    for time, image in frames:
        if time >= due:
            due = time + DETECT_EVERY / 3
            if face := detect_face(image):
                if faces and 0.8 < face.size / faces[-1].size < 1.25:
                    return face, True
                faces.append(face)
    return max(faces, key=lambda face: face.size, default=None), False


def _cut(image: np.ndarray, centre: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    corner = np.rint(centre - side / 2).astype(int)
    patch = cv2.getRectSubPix(image, (side, side), tuple(corner + (side - 1) / 2))
    smooth = cv2.INTER_AREA if side > 1.5 * WINDOW else cv2.INTER_LINEAR
    return corner, cv2.resize(patch, (WINDOW, WINDOW), interpolation=smooth)


def _face_in(window: np.ndarray, glance: bool) -> Face | None:
    face = _glance(window) if glance else None
    return face or detect_face(window, shrink=1, sizes=(0.7 * FACE, 1.4 * FACE))


def _glance(window: np.ndarray) -> Face | None:
    """Look only for a face of the usual size in the window's middle, which is quicker than a full search."""
    rim = (WINDOW - FACE) // 4
    face = detect_face(window[rim:-rim, rim:-rim], shrink=1, sizes=(0.8 * FACE, 1.25 * FACE))
    if face and max(abs(face.x + rim - WINDOW / 2), abs(face.y + rim - WINDOW / 2)) < rim / 3:
        return Face(face.x + rim, face.y + rim, face.size)
    return None


def _first_look(window: np.ndarray) -> tuple[Face | None, bool]:
    """The face, and whether a glance will do from now on.

    Some faces give boxes of many sizes, and leaving out the smallest would then enlarge the crops.
    """
    quick, full = _glance(window), _face_in(window, glance=False)
    agree = bool(quick and full and abs(quick.size / full.size - 1) < 0.04)
    return quick if agree else full, agree


def _steady_centres(
    times: np.ndarray, windows: list[np.ndarray], origins: np.ndarray, boxes: dict[int, Face]
) -> tuple[np.ndarray, np.ndarray]:
    """Find the face's centre in each window by matching its eyes and nose, and say where that succeeded."""
    detected = list(boxes)
    reference = detected[len(detected) // 2]
    x, y, size = boxes[reference]
    eyes_and_nose = cv2.getRectSubPix(
        cv2.pyrDown(windows[reference]), (round(0.3 * size), round(0.17 * size)), (x / 2, y / 2 - size / 100)
    )
    found: list[tuple[float, float, float]] = []
    for window in windows:
        found.append(_match_near(cv2.pyrDown(window), eyes_and_nose, *(found[-1][:2] if found else (0, 0))))
    matches = np.array(found)
    seen = matches[:, 2] >= MIN_MATCH
    seen[detected] = True
    # Gaps are bridged in the frames' coordinates, since windows shift at each detection.
    path = 2 * matches[:, :2] + origins
    path = np.column_stack([np.interp(times, times[seen], axis[seen]) for axis in path.T]) - origins
    offset = np.median([np.array(box[:2]) - path[index] for index, box in boxes.items()], axis=0)
    return path + offset, seen


def _match_near(image: np.ndarray, template: np.ndarray, x: float, y: float) -> tuple[float, float, float]:
    """`_match`, without a search of the whole image if the template fits well close to (x, y)."""
    left, top = max(int(x) - _NEAR, 0), max(int(y) - _NEAR, 0)
    part = image[top : top + template.shape[0] + 2 * _NEAR, left : left + template.shape[1] + 2 * _NEAR]
    dx, dy, fit = _match(part, template)
    if fit > _SURE and max(abs(dx + 1 - _NEAR), abs(dy + 1 - _NEAR)) < _NEAR - 2:
        return left + dx, top + dy, fit
    return _match(image, template)


def _match(image: np.ndarray, template: np.ndarray) -> tuple[float, float, float]:
    """Where the template fits best, to a fraction of a pixel, and its correlation there."""
    scores = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores[1:-1, 1:-1])
    return x + _peak(*scores[y + 1, x : x + 3]), y + _peak(*scores[y : y + 3, x + 1]), best


def _peak(left: float, middle: float, right: float) -> float:
    """The offset of the top of a parabola through three neighbouring scores."""
    curvature = 2 * middle - left - right
    return float(np.clip(0.5 * (right - left) / curvature, -1, 1)) if curvature > 0 else 0.0
