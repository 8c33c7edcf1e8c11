"""Point-to-plane ICP with projective look-up (Sui et al. 4.1.1).

A cloud from a depth image is a grid. So a point's correspondence needs no search: it is the point of the
pixel that it projects to.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth.cameras import Camera
from chavf_lib.mouth.depth.cleaning import smooth

MAX_DISTANCE = 10.0  # mm: points further apart do not correspond
CAUCHY_SCALE = 1.5  # mm: a pair this far off its plane has half the weight
ITERATIONS = 30
TOLERANCE = 0.02  # mm: a smaller step ends the fit
LEVER = 50.0  # mm: turns are measured by how far they move a point at this distance
NORMAL_BLUR = 2.0  # mm
MIN_OVERLAP = 0.5
MAX_RESIDUAL = 3.5  # mm


@dataclass(frozen=True, eq=False)
class Surface:
    """The target of ICP: the points and normals of one depth image. Make one with `from_depth`.

    Attributes
    ----------
    camera : Camera
        The camera that saw it.
    points, normals : (H, W, 3) float32 arrays
        Points in millimetres and their unit normals, NaN in holes.
    centre : (3,) array
        The mean of the points.

    Examples
    --------
    >>> Surface.from_depth(np.full((9, 9), 800.0), Camera(500, (4, 4), (9, 9))).centre.round().tolist()
    [0.0, 0.0, 800.0]
    """

    camera: Camera
    points: np.ndarray
    normals: np.ndarray
    centre: np.ndarray

    @classmethod
    def from_depth(cls, depth: np.ndarray, camera: Camera) -> "Surface":
        """The surface that `camera` sees as (H, W) millimetres, 0 in holes."""
        camera.check(depth, "the depth image")
        if not (depth > 0).any():
            raise ChavfError("a depth image without any depth has no surface")
        points = camera.cloud(depth)
        centre = np.nanmean(points, axis=(0, 1), dtype=float)
        blurred = camera.cloud(smooth(depth, sigma=NORMAL_BLUR * camera.focal / centre[2]))
        normals = np.cross(*np.gradient(blurred, axis=(0, 1)))
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        points[np.isnan(normals)] = np.nan
        return cls(camera, points, normals, centre)


class Fit(NamedTuple):
    """The outcome of ICP.

    Attributes
    ----------
    pose : (4, 4) array
        The rigid motion that lays the cloud on the surface.
    residual : float
        The root mean square distance of corresponding points, in millimetres; infinite if they do not fix
        a pose.
    overlap : float
        The share of the cloud's points that have a corresponding point.
    """

    pose: np.ndarray
    residual: float
    overlap: float

    @property
    def failed(self) -> bool:
        """Whether the cloud ended too far from the surface for the pose to be trusted."""
        return self.overlap < MIN_OVERLAP or self.residual > MAX_RESIDUAL


def fit_pose(cloud: np.ndarray, surface: Surface, *, start: np.ndarray | None = None) -> Fit:
    """Find the rigid motion that lays a point cloud on a surface, by point-to-plane ICP.

    Parameters
    ----------
    cloud : (N, 3) array
        Points in millimetres.
    surface : Surface
        The target.
    start : (4, 4) array, optional
        The pose to begin at; by default, no motion.

    Returns
    -------
    Fit
        The pose, and how well it fits.

    Examples
    --------
    >>> y, x = np.mgrid[:60, :60]
    >>> bumps = 800 + 5 * np.sin(x / 5) + 5 * np.cos(y / 7)
    >>> surface = Surface.from_depth(bumps, Camera(500, (30, 30), (60, 60)))
    >>> round(fit_pose(surface.points.reshape(-1, 3) + [0, 0, 2], surface).pose[2, 3])
    -2
    """
    pose = np.eye(4) if start is None else np.array(start, float, order="C")
    if cloud.shape[1:] != (3,) or pose.shape != (4, 4):
        raise ChavfError(f"ICP needs an (N, 3) cloud and a (4, 4) start, not {cloud.shape} and {pose.shape}")
    cloud = np.ascontiguousarray(cloud, np.float32)
    residual, pairs = _icp(
        cloud, surface.points, surface.normals, surface.camera.matrix, surface.centre, pose
    )
    return Fit(pose, residual, pairs / max(len(cloud), 1))


@njit(cache=True, nogil=True)
def _icp(
    cloud: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    intrinsics: np.ndarray,
    pivot: np.ndarray,
    pose: np.ndarray,
) -> tuple[float, int]:
    """Improve `pose` in place, by turns about `pivot` and shifts; return the residual and the pair count."""
    height, width = points.shape[:2]
    for _ in range(ITERATIONS):
        system, squares, pairs = np.zeros((6, 7)), 0.0, 0
        for i in range(len(cloud)):
            a, b, c = cloud[i, 0], cloud[i, 1], cloud[i, 2]
            x = pose[0, 0] * a + pose[0, 1] * b + pose[0, 2] * c + pose[0, 3]
            y = pose[1, 0] * a + pose[1, 1] * b + pose[1, 2] * c + pose[1, 3]
            z = pose[2, 0] * a + pose[2, 1] * b + pose[2, 2] * c + pose[2, 3]
            scale = intrinsics[0, 0] / max(z, 1.0)
            across, down = x * scale + intrinsics[0, 2] + 0.5, y * scale + intrinsics[1, 2] + 0.5
            if not (0 <= across < width and 0 <= down < height):
                continue
            u, v = np.uintp(across), np.uintp(down)
            dx, dy, dz = points[v, u, 0] - x, points[v, u, 1] - y, points[v, u, 2] - z
            if not dx * dx + dy * dy + dz * dz < MAX_DISTANCE**2:  # also true of a hole's NaN
                continue
            nx, ny, nz = (
                np.float64(normals[v, u, 0]),
                np.float64(normals[v, u, 1]),
                np.float64(normals[v, u, 2]),
            )
            gap = nx * dx + ny * dy + nz * dz
            x, y, z = x - pivot[0], y - pivot[1], z - pivot[2]
            # One equation a pair: (p x n) . turn + n . shift = gap.
            terms = (y * nz - z * ny, z * nx - x * nz, x * ny - y * nx, nx, ny, nz, gap)
            weight = 1 / (CAUCHY_SCALE**2 + gap * gap)
            for row in range(6):
                for column in range(7):
                    system[row, column] += weight * terms[row] * terms[column]
            squares += gap * gap
            pairs += 1
        if not _solve(system):
            return np.inf, pairs
        if _advance(pose, system[:, 6], pivot) < TOLERANCE:
            break
    return (squares / pairs) ** 0.5, pairs


@njit(cache=True, nogil=True)
def _solve(system: np.ndarray) -> bool:
    """Gauss-Jordan elimination into the last column. False if some motion is free, as on a plane."""
    least = 1e-5 * (system[3, 3] + system[4, 4] + system[5, 5])
    for i in range(6):
        if not system[i, i] > least:
            return False
        for column in range(6, i - 1, -1):
            system[i, column] /= system[i, i]
            for row in range(6):
                if row != i:
                    system[row, column] -= system[row, i] * system[i, column]
    return True


@njit(cache=True, nogil=True)
def _advance(pose: np.ndarray, step: np.ndarray, pivot: np.ndarray) -> float:
    """Follow `pose` by three turns about `pivot` and three shifts; return the largest of them in mm."""
    largest = 0.0
    for axis in range(3):
        pose[axis, 3] -= pivot[axis]
    for axis in range(3):
        i, j, cos, sin = (axis + 1) % 3, (axis + 2) % 3, np.cos(step[axis]), np.sin(step[axis])
        for k in range(4):
            pose[i, k], pose[j, k] = cos * pose[i, k] - sin * pose[j, k], sin * pose[i, k] + cos * pose[j, k]
    for axis in range(3):
        pose[axis, 3] += pivot[axis] + step[3 + axis]
        largest = max(largest, LEVER * abs(step[axis]), abs(step[3 + axis]))
    return largest
