"""The cache's files: private to their owner, checked when read, and removed when there are too many."""

import os
import pickle
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from chavf_lib.errors import ChavfError
from chavf_lib.locations import cache_folder, replacing

LIMIT = 10.0  # gigabytes, unless $CHAVF_CACHE_LIMIT gives another
_NAME = re.compile(r"\.?[0-9a-f]{32}\.pickle")  # with the dot, it is a draft that a killed run has left
_SCAN_SHARE = 0.02  # of a run's time, at most, goes to measuring the cache

_next_scan: dict[Path, float] = {}


class Entry(NamedTuple):
    """A file of the cache, with the time at which it was last used, and its size in bytes."""

    used: float
    size: int
    path: Path


def path_for(kind: str, key: str) -> Path:
    return cache_folder() / kind / key[:2] / f"{key}.pickle"


def read(path: Path) -> Any:
    """Load an entry. Raises `KeyError` if it is missing or damaged."""
    try:
        content = memoryview(path.read_bytes())
    except (FileNotFoundError, PermissionError):  # Windows gives the second while a file is being replaced
        raise KeyError(path) from None
    if content[:4] != _checksum(path, content[4:]):
        raise KeyError(path)
    with suppress(OSError):
        os.utime(path)
    return pickle.loads(content[4:])


def write(path: Path, value: object) -> None:
    """Store an entry, which appears only when it is whole."""
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    if not path.parent.is_dir():
        for folder in path.parents[2::-1]:
            folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with replacing(path) as draft, os.fdopen(os.open(draft, _NEW, 0o600), "wb") as file:
            file.writelines([_checksum(path, content), content])
    except PermissionError:
        if not path.exists():  # otherwise another process is reading it, and Windows will not replace it
            raise


_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def entries() -> list[Entry]:
    """List the cache's files, the longest unused first. Any other file in its folder is left out."""
    found = []
    for path in cache_folder().glob("*/??/*.pickle"):
        with suppress(FileNotFoundError):
            if _NAME.fullmatch(path.name):
                status = path.stat()
                found.append(Entry(status.st_mtime, status.st_size, path))
    return sorted(found)


def limit() -> float:
    """Give the number of bytes that the cache may hold."""
    text = os.environ.get("CHAVF_CACHE_LIMIT") or str(LIMIT)
    with suppress(ValueError):
        if (gigabytes := float(text)) >= 0:
            return gigabytes * 1e9
    raise ChavfError(f"$CHAVF_CACHE_LIMIT must be a number of gigabytes, such as 2.5, not {text!r}")


def shrink(size: float) -> int:
    """Remove the longest unused entries until at most `size` bytes are left, and give the bytes freed."""
    listed = entries()
    excess, freed = sum(entry.size for entry in listed) - size, 0
    for kind in {entry.path.parents[1] for entry in listed}:
        with suppress(OSError):  # the entries show faces, whoever made the folder
            kind.chmod(0o700)
    for entry in listed:
        if freed >= excess and size:
            break
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that is open
            entry.path.unlink()
            freed += entry.size
    return freed


def keep_to_limit() -> None:
    """Shrink the cache to its limit, unless that was done too recently to be worth the time."""
    if (start := time.monotonic()) >= _next_scan.get(cache_folder(), 0):
        shrink(limit())
        taken = time.monotonic() - start
        _next_scan[cache_folder()] = start + taken / _SCAN_SHARE if taken > 0.05 else 0


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    """The name is checked too, so that one entry cannot pass for another."""
    return zlib.crc32(content, zlib.crc32(path.name.encode())).to_bytes(4)
