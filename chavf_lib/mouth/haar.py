"""Viola and Jones's cascade, run on several neighbouring windows at once.

It reads OpenCV's trained cascade. It rounds and skips as `detectMultiScale` does, and finds the same boxes.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np
from numba import njit
from numba.extending import register_jitable

from chavf_lib.simd import filled, if_at_least, load, store, total

CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
SIDE = 20  # pixels across the window that it was trained on
GROWTH = 1.1  # from one size of box to the next
NEIGHBOURS = 3  # a face needs more hits than this
FLAT = 10  # gray levels: a window with no more standard deviation is not tried
_LANES = 8
_helper = register_jitable(forceinline=True, _nrt=False, error_model="numpy")


class _Cascade(NamedTuple):
    """Stages of trees. Tree n asks feature 2n and, if that reaches its threshold, feature 2n + 1."""

    corners: np.ndarray  # (features, 3, 4) of rectangles, as steps in a flat integral image
    weights: np.ndarray  # (features, 3) of their sums; the last may be 0
    thresholds: np.ndarray  # (features,) relative to the window's spread
    votes: np.ndarray  # (trees, 3) by how many thresholds are reached
    ends: np.ndarray  # (stages,) of each stage's trees
    needed: np.ndarray  # (stages,) votes, to pass


def find_boxes(image: np.ndarray, least: int, most: int) -> np.ndarray:
    """(N, 4) left, top, width and height of the faces, `least` to `most` pixels wide, in a uint8 image."""
    hits, (height, width) = [], image.shape
    for scale, side, columns, rows in _pyramid(height, width, least, most):
        small, stride = (
            cv2.resize(image, (columns, rows), interpolation=cv2.INTER_LINEAR_EXACT),
            columns + _LANES | 63,
        )
        sums, squares = cv2.integral2(cv2.copyMakeBorder(small, 0, 0, 0, stride - 1 - columns, 0))
        found = np.empty((rows * columns, 2), np.float32)
        count = _scan(sums, squares, _cascade(stride), columns - SIDE + 1, 2 if scale < 2 else 1, found)
        hits += [[x, y, side, side] for x, y in np.rint(found[:count] * scale).astype(int).tolist()]
    boxes = np.reshape(cv2.groupRectangles(hits, NEIGHBOURS, 0.2)[0], (-1, 4))
    boxes[:, 2:] = np.minimum(boxes[:, 2:], (width, height) - boxes[:, :2])
    return boxes


@lru_cache(maxsize=64)
def _pyramid(height: int, width: int, least: int, most: int) -> list[tuple[np.float32, int, int, int]]:
    """Each scale, its box's side, and the size of the shrunk image. If no box suits, the nearest does."""
    levels, factor = [], 1.0
    while round(SIDE * factor) <= min(height, width):
        scale = np.float32(factor)
        levels.append((scale, round(SIDE * scale), round(width / scale), round(height / scale)))
        factor *= GROWTH
    return [one for one in levels if least <= one[1] <= most] or sorted(
        levels, key=lambda one: abs(one[1] - least)
    )[:1]


@lru_cache(maxsize=16)
def _cascade(stride: int) -> _Cascade:
    rectangles, *rest = _trained()
    x, y, width, height = np.moveaxis(rectangles, 2, 0)
    corners = [(y + down) * stride + x + across for down in (0, height) for across in (0, width)]
    return _Cascade(np.stack(corners, axis=2).astype(np.uint32), *rest)


@cache
def _trained() -> tuple[np.ndarray, ...]:
    """The fields of `_Cascade`, with each rectangle still as its left, top, width and height."""
    root = ElementTree.parse(CASCADE)

    def numbers(tag: str, count: int) -> np.ndarray:
        return np.array(
            [("".join(node.itertext()) + " 0" * 5).split()[:count] for node in root.iter(tag)], np.float32
        )

    rectangles, nodes = numbers("rects", 15).reshape(-1, 3, 5), numbers("internalNodes", 8)
    weights, thresholds = rectangles[..., 4].copy(), nodes[:, [3, 7]].ravel()
    turned = 2 * np.flatnonzero(nodes[:, 0])  # these trees go on if they are under the threshold
    weights[turned], thresholds[turned] = -weights[turned], np.nextafter(-thresholds[turned], np.inf)
    ends = numbers("maxWeakCount", 1)[1:, 0].astype(int).cumsum()
    needed = numbers("stageThreshold", 1)[:, 0] - np.float32(1e-5)
    return rectangles[..., :4].astype(int), weights, thresholds, numbers("leafValues", 3), ends, needed


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(
    sums: np.ndarray, squares: np.ndarray, cascade: _Cascade, columns: int, step: int, found: np.ndarray
) -> int:
    """Put the x and y of the windows that pass every stage into `found`, and count them."""
    units, passed = np.empty(_LANES, np.float32), np.empty(_LANES, np.float32)
    count, area = 0, (SIDE - 2) ** 2
    for y in range(0, len(sums) - SIDE, step):
        skip = False
        for left in range(0, columns, _LANES):
            for i in range(_LANES):
                x = left + i
                spread = area * _inside(squares, y, x) - float(np.int32(_inside(sums, y, x))) ** 2
                units[i] = 1 / np.sqrt(spread)
                passed[i] = (x < columns) & (x & step - 1 == 0) & (area * np.float64(units[i]) < 1 / FLAT)
            _run(sums, y * sums.shape[1] + left, cascade, units, passed)
            for i in range(0, _LANES, step):
                if not skip and passed[i] > len(cascade.ends):
                    found[count, 0], found[count, 1] = left + i, y
                    count += 1
                skip = not skip and passed[i] == 1  # a window that fails the first stage rules out the next
    return count


@_helper
def _inside(sums: np.ndarray, y: int, x: int) -> float:
    """The sum over a window without its rim."""
    top, left, bottom, right = (
        np.uint64(y + 1),
        np.uint64(x + 1),
        np.uint64(y + SIDE - 1),
        np.uint64(x + SIDE - 1),
    )
    return sums[top, left] - sums[top, right] - sums[bottom, left] + sums[bottom, right]


@_helper
def _run(sums: np.ndarray, at: int, cascade: _Cascade, units: np.ndarray, passed: np.ndarray) -> None:
    """To each of `passed` that is 1, add the number of stages that its window passes."""
    zeros, doubles = filled(np.float32(0), _LANES), filled(0.0, _LANES)
    unit, alive = load(units, (0,), zeros), load(passed, (0,), zeros)
    thresholds, votes, start = cascade.thresholds, cascade.votes, 0
    for stage in range(len(cascade.ends)):
        if total(alive) == 0:
            break
        score = doubles
        for tree in range(start, cascade.ends[stage]):
            n, first, second = np.uint64(tree), np.uint64(2 * tree), np.uint64(2 * tree + 1)
            one, two = _feature(sums, at, cascade, first) * unit, _feature(sums, at, cascade, second) * unit
            vote = if_at_least(
                two,
                filled(thresholds[second], _LANES),
                filled(votes[n, 2], _LANES),
                filled(votes[n, 1], _LANES),
            )
            score = score + if_at_least(
                one, filled(thresholds[first], _LANES), vote, filled(votes[n, 0], _LANES)
            )
        alive, start = if_at_least(score, doubles + cascade.needed[stage], alive, zeros), cascade.ends[stage]
        store(passed, (0,), load(passed, (0,), zeros) + alive)


@_helper
def _feature(sums: np.ndarray, at: int, cascade: _Cascade, k: np.uint64) -> Any:
    value, whole, corners = filled(np.float32(0), _LANES), filled(np.int32(0), _LANES), cascade.corners
    for r in range(3):
        if r < 2 or cascade.weights[k, r]:
            above = load(sums, (0, at + corners[k, r, 1]), whole) - load(
                sums, (0, at + corners[k, r, 0]), whole
            )
            below = load(sums, (0, at + corners[k, r, 3]), whole) - load(
                sums, (0, at + corners[k, r, 2]), whole
            )
            value = value + filled(cascade.weights[k, r], _LANES) * (below - above)
    return value
