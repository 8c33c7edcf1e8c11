"""Depth from a rectified stereo pair, by block matching with the settings of Sui et al.'s Table 1."""

from typing import NamedTuple

import cv2
import numpy as np

from chavf_lib.mouth.depth.cameras import Box, StereoRig

MASK = 11
EDGE_MASK = 7
SURFACE_SIZE = 400
TEXTURE = 0.4  # read as: the least mean edge strength under the mask


class Setting(NamedTuple):
    """A row of Table 1, and what stands for it in `cv2.StereoBM`: None if nothing does."""

    attribute: str
    printed: str
    opencv: str | None


TABLE_1 = (
    Setting("Resolution", "640x480", None),
    Setting("Disparity Range", "[41, 137]", "minDisparity = 41, numDisparities = 96"),
    Setting("Stereo Mask", "11", "blockSize = 11"),
    Setting("Edge Correlation", "On", "preFilterType = NORMALIZED_RESPONSE"),
    Setting("Edge Mask", "7", "preFilterSize = 7"),
    Setting("Sub-pixel Interpolation", "On", "always on, in 1/16 pixel"),
    Setting("Surface Validation", "On", "speckleWindowSize > 0"),
    Setting("Surface Validation Size", "400", "speckleWindowSize = 400"),
    Setting("Surface Validation Difference", "On", "speckleRange = 16 (one pixel: our choice)"),
    Setting("Uniqueness Validation", "On", "uniquenessRatio = 15 (OpenCV's default)"),
    # The paper gives no scale. Read as uniquenessRatio = 44, it leaves compressed faces without depth.
    Setting("Uniqueness Validation Threshold", "1.44", None),
    Setting("Texture Validation", "On", "textureThreshold > 0"),
    Setting("Texture Validation Threshold", "0.4", "textureThreshold = 48 (0.4 x 11 x 11)"),
    Setting("Back Forth Validation", "On", "disp12MaxDiff = 1"),
)


def disparity(left: np.ndarray, right: np.ndarray, rig: StereoRig, *, box: Box | None = None) -> np.ndarray:
    """Find how many pixels further left each pixel of the left image lies in the right one.

    Parameters
    ----------
    left, right : (H, W) uint8 arrays
        A rectified pair of gray images.
    rig : StereoRig
        The cameras. Their disparity range is widened to a multiple of 16.
    box : Box, optional
        The only part of the left image that is wanted.

    Returns
    -------
    float32 array
        Pixels, for the whole left image or for `box`; 0 where no match is valid.

    Examples
    --------
    >>> from chavf_lib.mouth.depth import Camera
    >>> rig = StereoRig(Camera(500, (100, 30), (200, 60)), baseline=120)
    >>> left = np.random.default_rng(0).integers(0, 256, (60, 200), np.uint8)
    >>> round(disparity(left, np.roll(left, -60, axis=1), rig)[30, 150])
    60
    """
    for image, name in (left, "the left image"), (right, "the right image"):
        rig.camera.check(image, name, np.uint8)
    box = box or Box(0, 0, *rig.camera.size)
    least, most = rig.disparities
    count = -((least - most) // 16) * 16
    matcher = cv2.StereoBM.create(count, MASK)
    matcher.setPreFilterType(cv2.StereoBM_PREFILTER_NORMALIZED_RESPONSE)
    matcher.setPreFilterSize(EDGE_MASK)
    matcher.setSpeckleWindowSize(SURFACE_SIZE)
    matcher.setSpeckleRange(cv2.StereoMatcher_DISP_SCALE)
    matcher.setUniquenessRatio(round(100 * (rig.uniqueness - 1)))
    matcher.setTextureThreshold(round(TEXTURE * MASK**2))
    matcher.setDisp12MaxDiff(1)
    # The matcher skips its first `count` columns. Shifting the right strip stands for minDisparity.
    strip = Box(box.x - count - MASK, box.y - MASK, box.width + count + 2 * MASK, box.height + 2 * MASK)
    found = matcher.compute(strip.cut(left), strip._replace(x=strip.x - least).cut(right))
    found = found[MASK:-MASK, count + MASK : -MASK].astype(np.float32) / cv2.StereoMatcher_DISP_SCALE
    return np.where(found >= 0, found + least, 0)


def stereo_depth(
    left: np.ndarray, right: np.ndarray, rig: StereoRig, *, box: Box | None = None
) -> np.ndarray:
    """Measure depth from a stereo pair, as focal length x baseline / `disparity`.

    Parameters
    ----------
    left, right : (H, W) uint8 arrays
        A rectified pair of gray images.
    rig : StereoRig
        The cameras. Their disparity range is widened to a multiple of 16.
    box : Box, optional
        The only part of the left image that is wanted.

    Returns
    -------
    float32 array
        Millimetres, for the whole left image or for `box`; 0 where no match is valid.

    Examples
    --------
    >>> from chavf_lib.mouth.depth import Camera
    >>> rig = StereoRig(Camera(500, (100, 30), (200, 60)), baseline=120)
    >>> left = np.random.default_rng(0).integers(0, 256, (60, 200), np.uint8)
    >>> round(stereo_depth(left, np.roll(left, -60, axis=1), rig)[30, 150] / 10)  # in centimetres
    100
    """
    shift = disparity(left, right, rig, box=box)
    return np.divide(rig.camera.focal * rig.baseline, shift, out=np.zeros_like(shift), where=shift > 0)
