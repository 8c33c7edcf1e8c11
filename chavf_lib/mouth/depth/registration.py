"""Depth as the colour camera would have measured it.

`cv2.registerDepth` is not used: in OpenCV 5.1 it corrupts memory when its output is smaller than its
input, and its cure for cracks moves the surface by half a pixel.
"""

from itertools import product
from math import ceil

import numpy as np
from numba import njit

from chavf_lib.mouth.depth.cameras import Box, RgbdRig, move

NEAREST, FARTHEST = 200, 100_000  # mm: surfaces in between are sure to be found
FOOTPRINT = 1.2  # depth pixels are drawn this much too wide, so that slopes do not crack


def register_depth(depth: np.ndarray, rig: RgbdRig, *, box: Box | None = None) -> np.ndarray:
    """Redraw a depth image as the colour camera would have measured it.

    Where two surfaces meet in a pixel, the nearer one wins.

    Parameters
    ----------
    depth : (H, W) array
        The depth camera's millimetres, 0 where unknown.
    rig : RgbdRig
        The two cameras.
    box : Box, optional
        The only part of the colour image that is wanted.

    Returns
    -------
    float32 array
        Millimetres, pixel for pixel with the colour image or `box`; 0 where the depth camera saw nothing.

    Examples
    --------
    >>> from chavf_lib.mouth.depth import Camera
    >>> camera = Camera(500, (2, 0), (4, 1))
    >>> register_depth(np.full((1, 4), 500), RgbdRig(camera, camera, translation=(1, 0, 0))).tolist()
    [[0.0, 500.0, 500.0, 500.0]]
    """
    rig.depth.check(depth, "the depth image")
    colour = rig.colour.within(box or Box(0, 0, *rig.colour.size))
    rays = colour.rays(np.array(list(product(*((0, side) for side in colour.size)))))
    view = move(np.vstack([NEAREST * rays, FARTHEST * rays]), np.linalg.inv(rig.pose))
    source = Box.around(np.clip(rig.depth.project(view), 0, rig.depth.size), margin=2)
    cloud = move(rig.depth.within(source).cloud(source.cut(depth)), rig.pose).reshape(-1, 3)
    cloud = cloud[cloud[:, 2] > 0]
    radius = FOOTPRINT / 2 * colour.focal / rig.depth.focal
    return _paint(colour.project(cloud), cloud[:, 2].copy(), radius, *colour.size)


@njit(cache=True, nogil=True)
def _paint(pixels: np.ndarray, depths: np.ndarray, radius: float, width: int, height: int) -> np.ndarray:
    """Draw each point as a square, nearer over further."""
    image = np.zeros((height, width), np.float32)
    for i in range(len(depths)):
        x, y = pixels[i, 0], pixels[i, 1]
        for row in range(max(ceil(y - radius), 0), min(ceil(y + radius), height)):
            for column in range(max(ceil(x - radius), 0), min(ceil(x + radius), width)):
                if image[row, column] == 0 or depths[i] < image[row, column]:
                    image[row, column] = depths[i]
    return image
