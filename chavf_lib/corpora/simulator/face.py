"""The face at rest, sculpted and painted as maps of 1 mm a pixel.

Head coordinates are mm from the centre of the closed lips: x right, y down, z away from the camera.
"""

from functools import lru_cache

import cv2
import numpy as np

from chavf_lib.corpora.simulator.speaker import Speaker

LEFT, TOP, COLUMNS, ROWS = -95, -185, 191, 265  # mm; the maps' extent
HEAD_DEPTH = 80.0  # mm from the front of the face back to its outline


def grain(rng: np.random.Generator, shape: tuple[int, ...], size: float) -> np.ndarray:
    """A float32 image of unit variance, made of random blotches about `size` pixels in radius."""
    noise = cv2.GaussianBlur(rng.standard_normal(shape, dtype=np.float32), (0, 0), size)
    return noise / noise.std()


def _inside(distance: np.ndarray, softness: float) -> np.ndarray:
    """1 where `distance` is below 1, and 0 beyond, with a soft edge."""
    return np.clip(0.5 + (1 - distance) / softness, 0, 1)


@lru_cache(maxsize=64)
def rest_face(speaker: Speaker) -> np.ndarray:
    """(ROWS, COLUMNS, 2) float32: z in mm (NaN outside the head) and albedo."""
    rng = np.random.default_rng(speaker.face_seed)
    vary = rng.uniform
    x = np.abs(np.arange(LEFT, LEFT + COLUMNS, dtype=np.float32))[None, :]
    y = np.arange(TOP, TOP + ROWS, dtype=np.float32)[:, None]
    eye_x, eye_y, nose_y, nose_width = vary(29, 33), vary(-65, -60), vary(-33, -29), vary(12, 16)

    def oval(cx: float, cy: float | np.ndarray, rx: float | np.ndarray, ry: float | np.ndarray) -> np.ndarray:
        return ((x - cx) / rx) ** 2 + ((y - cy) / ry) ** 2

    def bump(cx: float, cy: float | np.ndarray, rx: float | np.ndarray, ry: float | np.ndarray) -> np.ndarray:
        return np.exp(-np.minimum(oval(cx, cy, rx, ry), 30))

    # The skull is a rounded egg; the features stand out from it.
    half_width = vary(73, 80) * (1 - vary(0.2, 0.32) * np.clip((y + 50) / 100, 0, 1) ** 2)
    upward, downward = np.maximum(-60 - y, 0) / 112, np.maximum(y + 60, 0) / vary(105, 113)
    outline = (x / half_width) ** 2.4 + upward**2.6 + downward**5
    z = HEAD_DEPTH * (1 - np.sqrt(np.maximum(1 - outline, 0)))
    down_nose = np.clip((y - eye_y + 8) / (nose_y - eye_y + 8), 0, 1)
    z -= vary(15, 21) * bump(0, nose_y, 6 + 5 * down_nose, np.where(y < nose_y, 27, 8))
    z -= 7 * bump(nose_width - 2, nose_y + 3, 6, 6)
    z += vary(7, 11) * bump(eye_x - 3, eye_y, 19, 12) - 4 * bump(eye_x, eye_y, 11, 7)
    z -= vary(2, 5) * bump(eye_x - 4, eye_y - 17, 24, 8) + vary(2, 6) * bump(44, -36, 20, 18)
    z -= vary(3, 7) * bump(0, 0, 30, 22) + vary(4, 9) * bump(0, 34, 20, 12) - 0.8 * bump(0, -13, 3, 6)

    span = np.maximum(1 - (x / speaker.lip_half_width) ** 2, 1e-4)
    upper, lower = vary(6, 9.5) * span**0.8 * (1 - 0.2 * np.exp(-(x**2) / 12)), vary(8, 12) * span**0.65
    across_lip = np.where(y < 0, -y / upper, y / lower) + (x >= speaker.lip_half_width)
    lips = _inside(across_lip, 0.3) * np.minimum(6 * span, 1)
    seam = bump(0, 0, np.inf, 1.0) * _inside(x / (speaker.lip_half_width + 1), 0.2)
    z -= vary(2.5, 4.5) * np.sqrt(span) * np.exp(-(np.minimum((across_lip - 0.55) / 0.6, 6) ** 2)) - seam

    albedo = 1 + vary(0.025, 0.05) * grain(rng, z.shape, 0.8) + 0.02 * grain(rng, z.shape, 4)
    stubble = max(vary(-0.4, 0.3), 0) * np.minimum(bump(0, 36, 55, 22) + bump(0, -14, 26, 6), 1)
    albedo *= 1 - stubble * (1 - lips) * (1 + 0.35 * grain(rng, z.shape, 0.6))
    creases = 0.04 * grain(rng, (1, COLUMNS), 0.7)
    albedo *= 1 - lips * (vary(0.15, 0.35) + creases + 0.08 * (y < 0))
    # Hollows receive less light from the room; that shadow is painted on.
    albedo *= (
        (1 - 0.55 * seam) * (1 - 0.15 * bump(0, 16, 17, 4)) * (1 - 0.33 * bump(eye_x - 2, eye_y - 2, 20, 12))
    )
    albedo *= (1 - 0.75 * bump(0.55 * nose_width, nose_y + 7, 4.5, 2.6)) * (
        1 - 0.2 * bump(0, nose_y + 8, 17, 4)
    )
    albedo *= speaker.skin

    hair = speaker.skin * vary(0.12, 0.45) * (1 + 0.2 * grain(rng, z.shape, 0.8))
    eye_height = vary(4.2, 5.5)
    eye = _inside(oval(eye_x, eye_y, 13, eye_height), 0.4)
    for cover, paint in (
        (_inside(oval(eye_x, eye_y - 1.2, 14.5, eye_height + 0.8), 0.5), 0.25 * speaker.skin),
        (eye, 0.25 + 0.55 * speaker.skin),
        (eye * _inside(oval(eye_x, eye_y - 0.5, 6, 6), 0.4), vary(0.05, 0.14)),
        (eye * _inside(oval(eye_x, eye_y - 0.5, 2.5, 2.5), 0.5), 0.02),
        (0.85 * _inside(oval(eye_x + 1, eye_y - 17 + (x - eye_x - 1) ** 2 / 120, 21, vary(2.5, 4)), 1), hair),
        ((1 - _inside(oval(0, -65, 70, vary(62, 80)), 0.15)) * np.clip((-55 - y) / 15, 0, 1), hair),
    ):
        albedo += cover * (paint - albedo)
    z = np.where(outline < 1, z - z[-TOP, -LEFT], np.nan)
    return np.stack([z, albedo], axis=-1).astype(np.float32)
