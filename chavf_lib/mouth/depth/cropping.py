"""The 50 mm x 50 mm mouth of one frame, seen as if the head had not moved (Sui et al. 4.1.1)."""

import cv2
import numpy as np

from chavf_lib.mouth.clip import CROP_SIZE
from chavf_lib.mouth.depth.cameras import Box, Camera, move
from chavf_lib.mouth.depth.cleaning import fill_holes

CROP_MM = 50.0
RELIEF = 50.0  # mm: what lies further before or behind the mouth is not part of it
LEAST_KNOWN = 0.25  # share of the pixels round the mouth that must have depth
MARGIN = 8.0  # mm round the crop, for the rims of holes and for what a turned head shows
STEPS = 4


def crop_mouth(
    gray: np.ndarray, depth: np.ndarray, camera: Camera, centre: np.ndarray, pose: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Crop 50 mm x 50 mm round the mouth from one frame, in the aligned head pose.

    The crops look along the line of sight to `centre` without perspective. So a pixel is 1 mm wide at any
    distance, and shows the same point of the face in both.

    Parameters
    ----------
    gray : (H, W) uint8 array
        The gray image.
    depth : (H, W) array
        Millimetres, pixel for pixel with `gray`, 0 where unknown.
    camera : Camera
        The camera of both images.
    centre : (3,) array
        The mouth's centre in the aligned pose, in millimetres.
    pose : (4, 4) array
        The motion that takes this frame's points to the aligned pose.

    Returns
    -------
    ((50, 50) uint8 array, (50, 50) float32 array) or None
        The gray crop, and the millimetres from the camera along the line of sight. None if the mouth has
        too little depth.

    Examples
    --------
    >>> gray, wall = np.zeros((99, 99), np.uint8), np.full((99, 99), 800.0)
    >>> camera = Camera(500, (49, 49), (99, 99))
    >>> _, depth = crop_mouth(gray, wall, camera, np.array([0, 0, 790.0]), np.eye(4))
    >>> depth.shape, round(depth.mean())
    ((50, 50), 800)
    """
    sight = centre / np.linalg.norm(centre)
    right = np.array([sight[2], 0, -sight[0]]) / np.hypot(sight[0], sight[2])
    steps = (np.arange(CROP_SIZE)[:, None] - (CROP_SIZE - 1) / 2) * CROP_MM / CROP_SIZE
    back = np.linalg.inv(pose)
    grid = move(centre + steps * right + steps[:, None] * np.cross(sight, right), back)
    distance, inward = grid[..., 2].mean(), back[:3, :3] @ sight
    pixels_per_mm = camera.focal / distance
    corners = grid[[0, 0, -1, -1], [0, -1, 0, -1]]
    box = Box.around(camera.project(corners), margin=round(MARGIN * pixels_per_mm))
    gray, depth, camera = box.cut(gray), box.cut(depth), camera.within(box)
    known = np.abs(depth - distance) < RELIEF
    if known.mean() < LEAST_KNOWN:
        return None
    depth = fill_holes(depth * known)

    # Each grid point slides along the line of sight until it lies at the depth that its pixel measured.
    behind = np.zeros((CROP_SIZE, CROP_SIZE))
    for _ in range(STEPS):
        pixels = camera.project(grid + behind[..., None] * inward).astype(np.float32)
        behind = (_sample(depth, pixels, cv2.INTER_LINEAR) - grid[..., 2]) / inward[2]
    if pixels_per_mm > 1.5:  # finer detail than the crop's would alias
        gray = cv2.GaussianBlur(gray, (0, 0), 0.4 * pixels_per_mm)
    return _sample(gray, pixels, cv2.INTER_CUBIC), (np.linalg.norm(centre) + behind).astype(np.float32)


def _sample(image: np.ndarray, pixels: np.ndarray, interpolation: int) -> np.ndarray:
    return cv2.remap(image, pixels[..., 0], pixels[..., 1], interpolation, borderMode=cv2.BORDER_REPLICATE)
