"""The stereo rig, and what it sees: a head before a body and a wall."""

import math
from functools import lru_cache

import numpy as np
from numba import njit

from chavf_lib.corpora.simulator.face import COLUMNS, LEFT, ROWS, TOP, grain
from chavf_lib.corpora.simulator.speaker import Speaker
from chavf_lib.corpora.simulator.surface import surface
from chavf_lib.mouth.depth.cameras import Camera, StereoRig

WALL_Z = 1400.0  # mm from the camera
CAMERA = Camera(focal=720.0, centre=(319.5, 239.5), size=(640, 480))
RIG = StereoRig(CAMERA, baseline=120.0)


@njit(cache=True, nogil=True)
def _rasterise(
    u: np.ndarray, v: np.ndarray, z: np.ndarray, paint: np.ndarray, gray: np.ndarray, depth: np.ndarray
) -> None:
    """Draw a grid of projected points, two triangles a cell, wherever it is nearer than `depth`."""
    for i in range(z.shape[0] - 1):
        for j in range(z.shape[1] - 1):
            for corner in range(2):
                a, b, c = (i + corner, j + corner), (i, j + 1), (i + 1, j)
                ub, vb, uc, vc = u[b] - u[a], v[b] - v[a], u[c] - u[a], v[c] - v[a]
                area = ub * vc - uc * vb
                if math.isnan(area) or area == 0:
                    continue
                top, bottom = math.ceil(min(v[a], v[b], v[c])), math.floor(max(v[a], v[b], v[c]))
                left, right = math.ceil(min(u[a], u[b], u[c])), math.floor(max(u[a], u[b], u[c]))
                for row in range(max(top, 0), min(bottom + 1, gray.shape[0])):
                    for column in range(max(left, 0), min(right + 1, gray.shape[1])):
                        wb = ((column - u[a]) * vc - (row - v[a]) * uc) / area
                        wc = ((row - v[a]) * ub - (column - u[a]) * vb) / area
                        wa = 1 - wb - wc
                        here = wa * z[a] + wb * z[b] + wc * z[c]
                        if min(wa, wb, wc) > -1e-9 and here < depth[row, column]:
                            depth[row, column] = here
                            gray[row, column] = wa * paint[a] + wb * paint[b] + wc * paint[c]


def _draw(points: np.ndarray, paint: np.ndarray, camera_x: float, canvas: np.ndarray) -> None:
    """Draw (3, H, W) left-camera `points` of gray level `paint` on a canvas of gray and depth."""
    x, y, z = points
    u, v = CAMERA.centre[0] + CAMERA.focal * (x - camera_x) / z, CAMERA.centre[1] + CAMERA.focal * y / z
    _rasterise(u, v, z, paint.astype(float), canvas[0], canvas[1])


@lru_cache(maxsize=4)
def _backdrop(speaker: Speaker, camera_x: float) -> np.ndarray:
    """The canvas with all that stands still: wall, neck and shoulders."""
    rng = np.random.default_rng([speaker.face_seed, 1])
    canvas = np.full((2, *CAMERA.size[::-1]), np.inf, np.float32)
    y, x = np.mgrid[-500:500:5.0, -700:800:5.0]
    wall = rng.uniform(90, 150) + 4 * grain(rng, x.shape, 0.7)
    _draw(np.stack([x, y, np.full_like(x, WALL_Z)]), wall, camera_x, canvas)

    y, x = np.mgrid[-20:300:1.5, -230:230:1.5]
    half_width = 52 + 165 / (1 + np.exp((112 - y) / 12))
    bulge = np.sqrt(np.where(np.abs(x) < half_width, 1 - (x / half_width) ** 2, np.nan))
    neck = speaker.exposure * speaker.skin * np.clip(0.3 + y / 250, 0.4, 0.7)
    paint = np.where(y < 112 - x**2 / 110, neck, rng.uniform(45, 70)) * (0.6 + 0.4 * bulge)
    body = np.stack([x, y, 125 - 50 * bulge]) + speaker.position[:, None, None]
    _draw(body, paint * (1 + 0.05 * grain(rng, x.shape, 0.7)), camera_x, canvas)
    return canvas


def photograph(speaker: Speaker, movement: np.ndarray, pose: np.ndarray, camera_x: float) -> np.ndarray:
    """(2, 480, 640) float32 noise-free gray and depth in mm, seen `camera_x` mm right of the left camera.

    `movement` is (6,) from `articulate`; `pose` is (4, 4), head to left camera.
    """
    window = np.array([[LEFT + (COLUMNS - 1) / 2, TOP + (ROWS - 1) / 2, 0]])
    z, gray = surface(speaker, movement[None], window, pose[None, :3, :3], (ROWS, COLUMNS))
    y, x = np.mgrid[TOP : TOP + ROWS, LEFT : LEFT + COLUMNS]
    points = np.tensordot(pose[:3, :3], np.stack([x, y, z[0]]), axes=1) + pose[:3, 3, None, None]
    canvas = _backdrop(speaker, camera_x).copy()
    _draw(points, gray[0], camera_x, canvas)
    return canvas
