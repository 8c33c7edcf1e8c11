"""The fingerprint of the library's code as it stands in memory.

The files on disk would not do: a kernel goes on running the old code after an edit, and a constant can be
set from a notebook without any edit.
"""

import dataclasses
import pkgutil
import re
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.metadata import version
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cv2
import numpy as np

from chavf_lib.cache.fingerprints import PLAIN, fingerprint

COMPUTING_PACKAGES = ("av", "kaldi-native-fbank", "kaldialign", "numba", "numpy", "scikit-learn", "scipy")

_TRUSTED = {"chavf_lib", "numba", "sklearn", *sys.stdlib_module_names}
_settled = ContextVar("settled", default=False)


@cache
def code_fingerprint(names: tuple[str, ...]) -> str:
    """Hash the functions, classes and constants of some modules or packages of the library.

    The answer is remembered until `settled_code` looks at the code again.
    """
    return fingerprint(list(map(_package_fingerprint, names)), _versions())


@contextmanager
def settled_code(*, look: bool = True) -> Iterator[None]:
    """Assume that the library's code does not change within this block.

    With `look`, the outermost block first forgets the code's fingerprints, so that they are taken anew.
    """
    if look and not _settled.get():
        code_fingerprint.cache_clear()
        _package_fingerprint.cache_clear()
    token = _settled.set(True)
    try:
        yield
    finally:
        _settled.reset(token)


@cache
def _versions() -> list[str]:
    return [sys.version, cv2.__version__, *map(version, COMPUTING_PACKAGES)]


@cache
def _modules(name: str) -> list[ModuleType]:
    top = import_module(f"chavf_lib.{name}")
    inner = pkgutil.walk_packages(getattr(top, "__path__", []), f"{top.__name__}.")
    return [top, *(import_module(module.name) for module in inner)]


@cache
def _package_fingerprint(name: str) -> str:
    return fingerprint(repr([_namespace(vars(module), module.__name__) for module in _modules(name)]))


def _namespace(items: Mapping[str, object], home: str) -> list[object]:
    """Describe a module or class, without the bookkeeping that Python keeps in it."""
    kept = sorted(name for name, item in items.items() if name[:2] != "__" or isinstance(item, FunctionType))
    return [(name, _describe(items[name], home)) for name in kept]


def _describe(value: Any, home: str) -> object:
    """Give plain values that say all of what the module `home` defines, and only name what it imports."""
    if isinstance(value, (*PLAIN, re.Pattern)):
        return value
    inner = partial(_describe, home=home)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, set | frozenset):
        return sorted(repr(inner(item)) for item in value)
    if isinstance(value, Mapping):
        return inner(list(value.items()))
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, inner(value.co_consts)
    if isinstance(value, FunctionType):
        written = value.__globals__.get("__name__", "")
        if written == home:
            return inner([value.__code__, value.__defaults__, value.__kwdefaults__])
        installed = written.partition(".")[0] in _TRUSTED or "-packages" in value.__code__.co_filename
        if not installed and (written == "__main__" or "<" in value.__qualname__):
            return uuid.uuid4().hex  # a user's function was put in place of ours, so nothing may be reused
        return written, value.__qualname__, inner(getattr(value, "__wrapped__", None))
    if isinstance(value, type):
        own = value.__module__ == home and (
            [b.__name__ for b in value.__mro__],
            _namespace(vars(value), home),
        )
        return value.__module__, value.__qualname__, own
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if isinstance(value, property | cached_property):
        return inner(value.fget if isinstance(value, property) else value.func)
    if dataclasses.is_dataclass(value):
        return inner([getattr(value, field.name) for field in dataclasses.fields(value)])
    return type(value).__name__, inner(getattr(value, "__wrapped__", None))  # such as a numba kernel
