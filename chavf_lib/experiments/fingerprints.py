"""Short names for values, files and code, which change whenever a result made from them could."""

import dataclasses
import dis
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import cloudpickle
import cv2
import joblib
import numpy as np
from sklearn.base import BaseEstimator

COMPUTING_PACKAGES = ("av", "kaldi-native-fbank", "numba", "numpy", "scikit-learn", "scipy")
_READS = ("LOAD_GLOBAL", "LOAD_NAME")

# Read at import, so that an edit during a run cannot file the old code's results under the new source.
_ROOT = Path(__file__).parents[2]
_SOURCES = {
    ".".join(path.relative_to(_ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_bytes()
    for path in (_ROOT / "chavf_lib").rglob("*.py")
}


def fingerprint(*values: object) -> str:
    """A hash of the values.

    A `Path` counts by its content. Code of this library counts by the source of its module and of the
    library's modules that this imports. A user's function counts by its code and all that the code names.

    Examples
    --------
    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
    False
    """
    digest = hashlib.sha256()
    for piece in _pieces(values, ()):
        digest.update(piece.encode(errors="backslashreplace") + b"\0" if isinstance(piece, str) else piece)
    return digest.hexdigest()[:32]


@cache
def installation() -> str:
    """The fingerprint of all the library's source, and of the packages that it computes with."""
    return fingerprint(sorted(_SOURCES.items()), _versions())


def _pieces(value: object, within: tuple[int, ...]) -> Iterator[str | bytes | memoryview]:
    if value is None or isinstance(value, str | bytes | int | float):
        yield repr(value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype}{value.shape}"
        yield np.ascontiguousarray(value).data
    elif isinstance(value, Path) and not value.is_dir():
        with value.open("rb") as file:
            yield hashlib.file_digest(file, "sha256").digest()
    elif id(value) not in within:  # a recursive function names itself
        parts = _parts(value)
        yield f"{type(value).__name__}({len(parts)})"
        for part in parts:
            yield from _pieces(part, (*within, id(value)))


def _parts(value: object) -> list[object]:
    """What a compound value is made of."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return [sorted(map(fingerprint, value))]
    if isinstance(value, partial):
        return [value.func, value.args, sorted(value.keywords.items())]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, ModuleType):
        return [value.__name__, _published(value.__name__) or _own_code(vars(value))]
    if isinstance(value, type):
        return [value.__qualname__, _published(value.__module__) or [value.__bases__, _own_code(vars(value))]]
    if isinstance(value, FunctionType):
        return [value.__qualname__, _definition(value), [c.cell_contents for c in value.__closure__ or ()]]
    if isinstance(value, BaseEstimator):  # its settings, and all that it has been fitted to
        return [type(value), sorted(vars(value).items())]
    if dataclasses.is_dataclass(value):
        return [type(value), *(getattr(value, f.name) for f in dataclasses.fields(value) if f.compare)]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if hasattr(value, "__wrapped__"):  # compiled by numba, or otherwise decorated
        return [value.__wrapped__]
    if not _published(type(value).__module__):
        return [type(value), getattr(value, "__dict__", None)]
    return [joblib.hash(value)]


def _definition(function: FunctionType) -> object:
    # A wrapper takes its `__module__` from what it wraps, so only its globals tell where it was written.
    scope, written = function.__globals__, [function.__code__, function.__defaults__, function.__kwdefaults__]
    home = sys.modules.get(scope.get("__name__", ""))
    if home and vars(home) is scope and (published := _published(home.__name__)):
        # A name does not tell lambdas apart, nor inner functions made with different defaults.
        return [published, written] if "<" in function.__code__.co_qualname else published
    named = {name: scope[name] for name in _names(function.__code__, _READS) if name in scope}
    for name in filter(None, _names(function.__code__, ("IMPORT_NAME",))):
        with suppress(ImportError):
            named[name] = import_module(name)
    return [written, named]


def _names(code: CodeType, uses: tuple[str, ...]) -> list[str]:
    """What code reads or imports. `co_names` would add attributes, such as the `mean` of `video.mean()`."""
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part, uses)]
    return [op.argval for op in dis.get_instructions(code) if op.opname in uses] + inner


def _own_code(namespace: Mapping[str, object]) -> dict[str, object]:
    """The functions and constants of a user's module or class."""
    return {
        name: item.fget if isinstance(item, property) else item
        for name, item in namespace.items()
        if isinstance(item, FunctionType | property)
        or not (name.startswith(("__", "_abc_")) or inspect.isdatadescriptor(item))
    }


@cache
def _published(module: str | None) -> str | None:
    """What stands for a module of this library or of an installed package; None for a user's own."""
    if module in _SOURCES:
        needed, waiting = set(), [module]
        while waiting:
            needed.add(name := waiting.pop())
            for package, item in re.findall(
                rb"^ *from (chavf_lib[\w.]*) import \(?\s*(\w+)", _SOURCES[name], re.M
            ):
                waiting += (
                    {package.decode(), f"{package.decode()}.{item.decode()}"} & _SOURCES.keys()
                ) - needed
        return fingerprint([_SOURCES[name] for name in sorted(needed)], _versions())
    top = (module or "").partition(".")[0]
    folders = Path(getattr(sys.modules.get(top), "__file__", None) or "").parts
    if top != "__main__" and (
        top in sys.stdlib_module_names or {"site-packages", "dist-packages"} & {*folders}
    ):
        return f"{module} {getattr(sys.modules.get(top), '__version__', '')}"
    # Send workers the very code that is fingerprinted: their own import of it may be from before an edit.
    if (home := sys.modules.get(module or "")) and str(getattr(home, "__file__", "")).endswith(".py"):
        cloudpickle.register_pickle_by_value(home)
    return None


@cache
def _versions() -> list[str]:
    return [cv2.__version__, *map(version, COMPUTING_PACKAGES)]
