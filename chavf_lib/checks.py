"""Checks of arguments that several public functions share."""

from collections.abc import Collection
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.errors import ChavfError


def whole_number(name: str, value: object, least: int = 1, most: float = np.inf) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
        raise ChavfError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise ChavfError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def finite_array(name: str, values: ArrayLike, axes: tuple[str, ...]) -> np.ndarray:
    """`values` as an array of real, finite numbers that has the named axes, none of them empty."""
    array = np.asarray(values)
    if array.ndim != len(axes) or array.size == 0:
        raise ChavfError(f"{name} must be a non-empty ({', '.join(axes)}) array, not of shape {array.shape}")
    if array.dtype.kind not in "buif":
        raise ChavfError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ChavfError(f"{name} holds NaN or infinite values")
    return array


def video_array(video: ArrayLike) -> np.ndarray:
    """(T, H, W) frames in one of the two types that the kernels are compiled for: uint8 or float64."""
    array = finite_array("video", video, ("frames", "height", "width"))
    return np.ascontiguousarray(array, np.uint8 if array.dtype == np.uint8 else np.float64)
