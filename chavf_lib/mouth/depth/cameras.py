"""Calibrations. Lengths are millimetres; x points right, y down and z away from the camera."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError

Vector = tuple[float, float, float]


class Box(NamedTuple):
    """A rectangle of pixels, which may reach beyond its image.

    Attributes
    ----------
    x, y : int
        Its top left corner.
    width, height : int
        Its size.

    Examples
    --------
    >>> Box(-1, 0, 3, 1).cut(np.array([[5, 6, 7]]))
    array([[0, 5, 6]])
    """

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, pixels: np.ndarray, margin: int = 0) -> "Box":
        """The smallest box that holds (N, 2) positions, grown by `margin` on each side."""
        low, high = np.floor(pixels.min(axis=0)) - margin, np.ceil(pixels.max(axis=0)) + margin
        return cls(*map(int, low), *map(int, high - low + 1))

    def cut(self, image: np.ndarray) -> np.ndarray:
        """A (height, width) copy of this part of an image, 0 beyond its edges."""
        patch = np.zeros((self.height, self.width), image.dtype)
        left, top = max(-self.x, 0), max(-self.y, 0)
        inside = image[max(self.y, 0) :, max(self.x, 0) :][: patch[top:].shape[0], : patch[:, left:].shape[1]]
        patch[top : top + inside.shape[0], left : left + inside.shape[1]] = inside
        return patch


@dataclass(frozen=True)
class Camera:
    """A pinhole camera with square pixels.

    Parameters
    ----------
    focal : float
        The focal length, in pixels.
    centre : (float, float)
        The x and y of the principal point, in pixels.
    size : (int, int)
        The width and height of its images, in pixels.

    Examples
    --------
    >>> Camera(500, (320, 240), (640, 480)).project(np.array([50, 0, 1000]))
    array([345., 240.])
    """

    focal: float
    centre: tuple[float, float]
    size: tuple[int, int]

    def __post_init__(self) -> None:
        _require(self.focal, (), "the focal length must be a positive number of pixels", above=0)
        _require(self.centre, (2,), "a camera's centre must be two numbers, x and y")
        _require(self.size, (2,), "a camera's size must be a whole width and height", above=0, kind=Integral)

    @property
    def matrix(self) -> np.ndarray:
        """The (3, 3) intrinsic matrix."""
        return np.array([[self.focal, 0, self.centre[0]], [0, self.focal, self.centre[1]], [0, 0, 1]], float)

    def within(self, box: Box) -> "Camera":
        """The camera that sees only `box`."""
        return Camera(self.focal, (self.centre[0] - box.x, self.centre[1] - box.y), (box.width, box.height))

    def check(self, image: np.ndarray, name: str, dtype: type | None = None) -> None:
        """Raise a `RecordingError` about `name` unless `image` has this camera's size, and that `dtype`."""
        if dtype and image.dtype != dtype:
            raise RecordingError(f"{name} must be {np.dtype(dtype)}, not {image.dtype}")
        if image.shape != tuple(self.size[::-1]):
            found = "x".join(map(str, image.shape[1::-1] + image.shape[2:]))
            raise RecordingError(
                f"{name} is {found}, but the calibration is for {self.size[0]}x{self.size[1]}"
            )

    def project(self, points: np.ndarray) -> np.ndarray:
        """Project (..., 3) points in millimetres to (..., 2) pixel positions."""
        return self.focal * points[..., :2] / points[..., 2:] + self.centre

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Give the (..., 3) points that (..., 2) pixel positions show at a depth of 1."""
        return np.insert((pixels - np.array(self.centre)) / self.focal, 2, 1, axis=-1)

    def cloud(self, depth: np.ndarray, *, step: int = 1) -> np.ndarray:
        """Turn (H, W) depth into an organised (H, W, 3) float32 point cloud, NaN where depth is 0.

        Only every `step`-th row and column is kept.
        """
        rows, columns = np.ogrid[: depth.shape[0] : step, : depth.shape[1] : step]
        z = np.where(depth[::step, ::step] > 0, depth[::step, ::step], np.nan)
        x, y = (columns - self.centre[0]) / self.focal, (rows - self.centre[1]) / self.focal
        return np.stack([x * z, y * z, z], axis=-1, dtype=np.float32)


@dataclass(frozen=True)
class StereoRig:
    """Two rectified cameras side by side.

    Parameters
    ----------
    camera : Camera
        Either of the two.
    baseline : float
        The millimetres between them.
    disparities : (int, int)
        The least and the most pixels of shift to search; by default those of Sui et al.'s Table 1.
    uniqueness : float
        A match counts if its nearest rival costs this many times as much. Less leaves fewer holes.

    Examples
    --------
    >>> StereoRig(Camera(500, (320, 240), (640, 480)), baseline=120).disparities
    (41, 137)
    """

    camera: Camera
    baseline: float
    disparities: tuple[int, int] = (41, 137)
    uniqueness: float = 1.15

    def __post_init__(self) -> None:
        _require(self.baseline, (), "the baseline must be in millimetres, and more than 1", above=1)
        _require(self.uniqueness, (), "the uniqueness must be a ratio above 1", above=1)
        problem = "the disparity range must be two rising whole numbers from 0 on"
        _require(self.disparities, (2,), problem, above=-1, kind=Integral)
        _require(self.disparities[1], (), problem, above=self.disparities[0])


@dataclass(frozen=True)
class RgbdRig:
    """A depth camera beside a colour camera, as in a Kinect.

    Parameters
    ----------
    depth, colour : Camera
        The two cameras.
    rotation : 3x3 numbers
        A point p of the depth camera is `rotation @ p + translation` to the colour camera.
    translation : 3 numbers
        In millimetres.

    Examples
    --------
    >>> camera = Camera(500, (320, 240), (640, 480))
    >>> RgbdRig(camera, camera, translation=(25, 0, 0)).pose[0].tolist()
    [1.0, 0.0, 0.0, 25.0]
    """

    depth: Camera
    colour: Camera
    rotation: tuple[Vector, Vector, Vector] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    translation: Vector = (0, 0, 0)

    def __post_init__(self) -> None:
        _require(self.translation, (3,), "the translation must be three numbers")
        _require(self.rotation, (3, 3), "the rotation must be 3x3 numbers")
        turn = np.array(self.rotation)
        if not np.allclose(turn @ turn.T, np.eye(3), atol=0.05) or np.linalg.det(turn) < 0:
            raise ChavfError("the rotation is not a rotation matrix")

    @property
    def pose(self) -> np.ndarray:
        """The (4, 4) motion from the depth camera to the colour camera."""
        return np.vstack([np.column_stack([self.rotation, self.translation]), [0.0, 0, 0, 1]])


def move(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Apply a rigid motion to points.

    Parameters
    ----------
    points : (..., 3) array
        In millimetres.
    pose : (4, 4) array
        A rotation and a translation, as a homogeneous matrix.

    Returns
    -------
    (..., 3) array
        The moved points.

    Examples
    --------
    >>> pose = np.eye(4)
    >>> pose[2, 3] = 10
    >>> move(np.array([1, 2, 3]), pose).tolist()
    [1.0, 2.0, 13.0]
    """
    return points @ pose[:3, :3].T + pose[:3, 3]


def _require(
    value: object, shape: tuple[int, ...], problem: str, *, above: float = -np.inf, kind: type = Real
) -> None:
    numbers = np.array(value, dtype=object)
    numeric = numbers.shape == shape and all(isinstance(number, kind) for number in numbers.flat)
    if not (numeric and all(above < number < np.inf for number in numbers.flat)):
        raise ChavfError(f"{problem}, not {numbers.tolist()!r}")
