"""The moving, lit face. Mouth crops and whole frames are both windows on this one surface."""

import math

import numpy as np
from numba import njit

from chavf_lib.corpora.simulator.face import LEFT, TOP, rest_face
from chavf_lib.corpora.simulator.speaker import Speaker

TOOTH_WIDTH = 7.5  # mm
TEETH_Z, THROAT_Z = 6.0, 22.0  # mm behind the closed lips
THROAT_ALBEDO = 0.035


@njit(cache=True, nogil=True)
def _interior(x: float, y: float, jaw: float, tongue: float, bite: float) -> tuple[float, float]:
    """z and albedo of what lies behind the lips. Upper teeth belong to the skull, lower to the jaw."""
    tip = min(max(1.5 - (x / 13) ** 2 - ((y - bite - 0.7 * jaw) / (2 + 0.4 * jaw)) ** 2, 0.0), 1.0)
    z = THROAT_Z - tip * (6 + 14 * tongue)
    albedo = THROAT_ALBEDO + tip * (0.05 + 0.3 * tongue)
    upper = min(max(bite - y - x * x / 300 + 0.5, 0.0), 1.0)
    lower = min(max(y - bite - jaw + 0.2, 0.0), 1.0) * (1 - tip * tongue)
    along = abs(x) / TOOTH_WIDTH
    enamel = 0.72 / (1 + x * x / 400) * min(0.7 + 3 * abs(along - int(along + 0.5)), 1.0)
    z += (upper + lower) * (TEETH_Z + x * x / 50 + 2 * lower - z)
    return z, albedo + (upper + 0.65 * lower) * (enamel - albedo)


@njit(cache=True, nogil=True, inline="always")
def _sample(maps: np.ndarray, row: float, column: float, channel: int) -> float:
    """Bilinear look-up in (H, W, C) `maps`, with their edges repeated."""
    row, column = min(max(row, 0.0), maps.shape[0] - 1.001), min(max(column, 0.0), maps.shape[1] - 1.001)
    i, j = int(row), int(column)
    above = maps[i, j, channel] + (column - j) * (maps[i, j + 1, channel] - maps[i, j, channel])
    below = maps[i + 1, j, channel] + (column - j) * (maps[i + 1, j + 1, channel] - maps[i + 1, j, channel])
    return above + (row - i) * (below - above)


@njit(cache=True, nogil=True, fastmath={"contract", "arcp"}, error_model="numpy")
def _deform(
    rest: np.ndarray, layout: tuple[float, ...], movement: np.ndarray, window: np.ndarray, out: np.ndarray
) -> None:
    """Fill (2, H, W) `out` with z and albedo: each point looks up the skin that has moved there from rest."""
    left, crown, half_width, curve, skew, bite = layout
    jaw, opening, rounding = movement[0], movement[1], movement[2]
    protrusion, teeth, tongue = movement[3], movement[4], movement[5]
    squeeze = 1 / (1 - 0.28 * rounding) - 1
    slit = half_width * (0.95 - 0.2 * max(rounding, 0.0))
    cos, sin = math.cos(window[2]), math.sin(window[2])
    _, rows, columns = out.shape
    for row in range(rows):
        for column in range(columns):
            across, down = column - (columns - 1) / 2, row - (rows - 1) / 2
            x, y = window[0] + cos * across - sin * down, window[1] + sin * across + cos * down
            near = 1 / (1 + (x * x / 1200 + (y - 0.4 * jaw) ** 2 / 450) ** 2)  # 1 at the lips, 0 far away
            u = x * (1 + squeeze * near)
            span = max(1 - (u / slit) ** 2, 0.0)
            gap = opening * span * (1.5 - 0.5 * span) * (1 + skew * u / slit)
            middle = near * (0.3 * jaw - teeth + curve * (u / half_width) ** 2)
            top, bottom = middle - (0.3 + 0.1 * teeth) * gap, middle + (0.7 - 0.1 * teeth) * gap
            # (u, v) is where this skin lies at rest. It follows the nearer lip, and farther down the jaw.
            if y < middle:
                v = min(y - top * max(1 - max(top - y, 0.0) / 30, 0.0), 0.0)
            else:
                chin = min(max(y - bottom - 6, 0.0) / 25, 1.0)
                v = max(y - bottom - chin * (jaw / (1 + x * x / 4000) - bottom), 0.0)
            v *= 1 - 0.15 * rounding * near * near  # pursed lips are thicker

            u, v = u - left, v - crown
            depth, paint = _sample(rest, v, u, 0), _sample(rest, v, u, 1)
            depth += 0.3 * jaw * min(max(y / 30, 0.0), 1.0) - protrusion * near * near

            parted = min(y + 0.5, bottom) - max(y - 0.5, top)  # share of this pixel between the lips
            if parted > 0:
                inner_z, inner_albedo = _interior(x, y, jaw, tongue, bite)
                depth += parted * (inner_z - depth)
                paint += parted * (inner_albedo * (0.65 + 0.35 * teeth) - paint)
            out[0, row, column], out[1, row, column] = depth, paint


@njit(cache=True, nogil=True, error_model="numpy")
def _shade(z: np.ndarray, light: np.ndarray, albedo: np.ndarray) -> None:
    """Turn (H, W) `albedo` into brightness, in place: Lambert's law for the lamp, plus the room's light."""
    room = 1 - math.sqrt(light[0] ** 2 + light[1] ** 2 + light[2] ** 2)
    for row in range(1, z.shape[0] - 1):
        for column in range(1, z.shape[1] - 1):
            dx, dy = (
                (z[row, column + 1] - z[row, column - 1]) / 2,
                (z[row + 1, column] - z[row - 1, column]) / 2,
            )
            lamp = (dx * light[0] + dy * light[1] - light[2]) / math.sqrt(1 + dx * dx + dy * dy)
            albedo[row, column] *= room + lamp if lamp > 0 else room


def surface(
    speaker: Speaker, movement: np.ndarray, windows: np.ndarray, rotations: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Head z in mm and gray level, each (T, *shape) float32 at 1 mm a pixel, seen from straight ahead.

    `movement` is (T, 6) from `articulate`; `windows` is (T, 3): the centre's x and y in mm and a turn in
    radians; `rotations` is (T, 3, 3), head to camera, and decides how the light falls.
    """
    rest = rest_face(speaker)
    layout = (
        float(LEFT),
        float(TOP),
        speaker.lip_half_width,
        speaker.lip_curve,
        speaker.lip_skew,
        speaker.bite,
    )
    maps = np.empty((len(movement), 2, shape[0] + 2, shape[1] + 2), np.float32)  # slopes need a border
    for t, light in enumerate(speaker.light @ rotations):
        _deform(rest, layout, movement[t], windows[t], maps[t])
        _shade(maps[t, 0], light, maps[t, 1])
    return maps[:, 0, 1:-1, 1:-1], speaker.exposure * maps[:, 1, 1:-1, 1:-1]
