"""Fingerprints: short names for values, which change whenever a result made from those values could."""

import dataclasses
import hashlib
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

PLAIN = (type(None), str, bytes, int, float, range, np.generic)


class ForeignCodeError(Exception):
    """A value holds code from outside this library. That may read anything, so it has no fingerprint."""


def fingerprint(*values: object) -> str:
    """Hash numbers, text, arrays, containers, and this library's functions and objects.

    Parameters
    ----------
    *values
        A `Path` counts by the content of its file. An object with a `cache_key` counts by that alone.

    Returns
    -------
    str
        32 hexadecimal digits. Code from outside this library raises `ForeignCodeError` instead.

    Examples
    --------
    >>> fingerprint([1, 2]) == fingerprint([1, 2.0])
    False
    """
    digest = hashlib.sha256()
    _feed(values, digest.update)
    return digest.hexdigest()[:32]


def is_ours(value: object) -> bool:
    """Tell whether a `value` is free of code from outside this library, so that it has a fingerprint."""
    try:
        return bool(fingerprint(value))
    except ForeignCodeError:
        return False


def in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] == "chavf_lib"


def _feed(value: Any, update: Callable[[Any], None]) -> None:
    if isinstance(value, PLAIN):
        update(f"{value!r}\0".encode())
    elif in_library(type(value).__module__) and hasattr(value, "cache_key"):
        update(f"<{value.cache_key}>".encode())
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        update(f"{value.dtype}{value.shape}".encode())
        update(np.ascontiguousarray(value).data)
    elif isinstance(value, Path):
        with value.open("rb") as file:
            update(hashlib.file_digest(file, "sha256").digest())
    else:
        parts = _parts(value)
        update(f"{type(value).__name__}({len(parts)})".encode())
        for part in parts:
            _feed(part, update)


def _parts(value: Any) -> list[object]:
    """List what a compound value is made of."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return [sorted(map(fingerprint, value))]
    if type(value) is partial:
        return [value.func, value.args, sorted(value.keywords.items())]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, [part for part in value.co_consts if part is not ...]]
    if isinstance(value, FunctionType):
        # A wrapper copies the name of what it wraps, so only its globals tell where it was written.
        home = value.__globals__.get("__name__", "")
        if in_library(home) and vars(sys.modules[home]) is value.__globals__:
            held = [cell.cell_contents for cell in value.__closure__ or ()]
            return [home, value.__code__, value.__defaults__, value.__kwdefaults__, held]
        # scikit-learn wraps the method `transform` of every transformer.
        if home == "sklearn.utils._set_output":
            return [vars(value)["__wrapped__"]]
    elif isinstance(value, type):
        if in_library(value.__module__):
            return [value.__module__, value.__qualname__]
    elif in_library(type(value).__module__):
        if dataclasses.is_dataclass(value) and not hasattr(value, "get_params"):
            return [type(value), *(getattr(value, f.name) for f in dataclasses.fields(value) if f.compare)]
        return [type(value), sorted(vars(value).items())]  # an estimator's settings, and all it has learnt
    raise ForeignCodeError(type(value).__name__)
