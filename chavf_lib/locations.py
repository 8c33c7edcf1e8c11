"""Where things are on disk, and how files get there whole."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def shipped(name: str) -> Path:
    """A file or folder that comes with chavf: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def data_folder() -> Path:
    return Path(os.environ.get("CHAVF_DATA") or platformdirs.user_data_path("chavf")).expanduser().absolute()


def cache_folder() -> Path:
    return (
        Path(os.environ.get("CHAVF_CACHE") or platformdirs.user_cache_path("chavf")).expanduser().absolute()
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a name to write to, which becomes `path` only once the writing has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):  # a full disk names no file
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_for(folder: Path) -> Iterator[Path]:
    """A hidden, temporary folder on the disk where `folder` will be, so that one rename can make that."""
    nearest = next(parent for parent in folder.absolute().parents if parent.is_dir())
    with tempfile.TemporaryDirectory(prefix=".chavf-", dir=nearest) as scratch:
        yield Path(scratch)
