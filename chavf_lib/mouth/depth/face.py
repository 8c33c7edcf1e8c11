"""The face of one frame, and its parts in three dimensions."""

import numpy as np

from chavf_lib.mouth.depth.cameras import Box, Camera
from chavf_lib.mouth.depth.cleaning import remove_spikes, smooth
from chavf_lib.mouth.depth.cropping import LEAST_KNOWN, RELIEF
from chavf_lib.mouth.depth.frames import Frame
from chavf_lib.mouth.depth.icp import Surface

# Corners of parts of the face, from the centre of its box and in fractions of its side.
WHOLE = np.array([[-0.47, -0.64], [0.47, 0.60]])
UPPER = np.array([[-0.41, -0.58], [0.41, 0.16]])  # from the hairline to just under the nose
REFERENCE = np.array([[-0.46, -0.63], [0.46, 0.18]])  # wider, so that a turned face still lands on it
LIPS = np.array([[-0.14, -0.10], [0.14, 0.10]])  # from the mouth centre

SPACING = 2.0  # mm between the points that ICP fits
BLUR = 1.0  # mm
GAP = 8.0  # mm: wider holes are left out of the fit


class FaceView:
    """The `gray`, spike-free `depth` and `camera` of a face that is `size` pixels wide, at pixel `centre`."""

    def __init__(self, frame: Frame, camera: Camera, centre: np.ndarray, size: float) -> None:
        box = Box.around(centre + size * WHOLE)
        self.gray, self.camera = box.cut(frame.gray), camera.within(box)
        self.depth = remove_spikes(frame.depth(box=box) if callable(frame.depth) else box.cut(frame.depth))
        self._corner, self._centre, self._size = np.array(box[:2]), centre, size

    def upper_cloud(self) -> np.ndarray:
        """The (N, 3) upper face, smoothed and thinned; empty if it has too little depth."""
        depth, camera, distance = self._part(self._centre, UPPER)
        if not distance:
            return np.zeros((0, 3), np.float32)
        pixels_per_mm = camera.focal / distance
        cloud = camera.cloud(_smoothed(depth, pixels_per_mm), step=max(1, round(SPACING * pixels_per_mm)))
        return cloud[~np.isnan(cloud[..., 2])]

    def upper_surface(self) -> Surface | None:
        """The upper face for other frames to be fitted to; None if it has too little depth."""
        depth, camera, distance = self._part(self._centre, REFERENCE)
        return Surface.from_depth(_smoothed(depth, camera.focal / distance), camera) if distance else None

    def mouth_centre(self, pixel: np.ndarray) -> np.ndarray | None:
        """The (3,) point at a frame's `pixel`, at the lips' median depth; None if they have too little."""
        *_, distance = self._part(pixel, LIPS)
        return distance * self.camera.rays(pixel - self._corner) if distance else None

    def _part(self, centre: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, Camera, float]:
        """A part's depth without the background, its camera, and its median depth (0 if unknown)."""
        box = Box.around(centre - self._corner + self._size * corners)
        depth = box.cut(self.depth)
        known = depth[depth > 0]
        distance = (
            float(np.quantile(known[::7], 0.5, method="lower"))
            if known.size >= LEAST_KNOWN * depth.size
            else 0.0
        )
        return depth * (np.abs(depth - distance) < RELIEF), self.camera.within(box), distance


def _smoothed(depth: np.ndarray, pixels_per_mm: float) -> np.ndarray:
    return smooth(depth, sigma=BLUR * pixels_per_mm, gap=round(GAP * pixels_per_mm))
