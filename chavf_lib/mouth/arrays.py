"""Frames and features that are stored as arrays, in NumPy's files or in AVLetters' MATLAB files."""

import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from numpy.lib import format as npy
from scipy.io import loadmat, whosmat

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.losses import MAX_SECONDS, check_length
from chavf_lib.mouth.media import MAX_PIXELS

MAX_BYTES = 2**30  # of one array, unpacked
VIDEO_KEYS, FEATURE_KEYS = ("video", "frames", "data"), ("features", "data")
AVLETTERS_SIZE, AVLETTERS_RATE = (80, 60), 25.0


def read_video_array(path: Path, rate: float, limit: float = MAX_SECONDS) -> np.ndarray:
    """Read a .npy or .npz file of gray or RGB frames, `rate` of them a second, as (T, H, W) uint8."""
    with _numpy_file(path, VIDEO_KEYS, "it") as (file, shape):
        if len(shape) < 3 or shape[3:] not in [(), (1,), (3,), (4,)] or min(shape[1:3]) <= 4:
            raise RecordingError(
                f"its array has the shape {shape}, but a clip is (frames, height, width), "
                "with or without a last axis of 1, 3 or 4 colours"
            )
        if shape[1] * shape[2] > MAX_PIXELS:
            raise RecordingError(f"its frames are larger than the limit of {MAX_PIXELS:,} pixels")
        check_length((shape[0] - 1) / rate, limit)
        video = npy.read_array(file, allow_pickle=False)
    if not len(video):
        raise RecordingError("it has no frames")
    if shape[3:] in [(), (1,)]:
        return _gray_levels(video.reshape(shape[:3]))
    return np.array([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in _gray_levels(video[..., :3])])


def _gray_levels(video: np.ndarray) -> np.ndarray:
    """Numbers from 0 to 255, or floats from 0 to 1, as uint8."""
    if video.dtype != np.uint8:
        low, high = float(video.min()), float(video.max())
        if not np.isfinite([low, high]).all():
            raise RecordingError("its array holds NaN or infinite values")
        # Floats that only just pass 1 are no picture from 0 to 255, which would be all but black.
        scale = 255 if video.dtype.kind == "f" and high < 4 else 1
        if low * scale < -0.5 or high * scale >= 255.5:
            raise RecordingError(
                f"its values run from {low:g} to {high:g}, but pixels are numbers from 0 to 255, "
                "or floats from 0 to 1"
            )
        video = np.rint(video * np.float32(scale))
    return np.ascontiguousarray(video, np.uint8)


def feature_shape(path: Path) -> tuple[int, ...]:
    """The (T, D) shape of the features in a .npy or .npz file, for which only its header is read."""
    with _numpy_file(path, FEATURE_KEYS, path.name) as (_, shape):
        if len(shape) != 2 or shape[0] < 2 or shape[1] < 1:
            raise RecordingError(
                f"{path.name} has the shape {shape}, but features are (frames, values), of two frames or more"
            )
        return shape


def read_features(path: Path) -> np.ndarray:
    """Read features that were computed elsewhere from a .npy or .npz file.

    Parameters
    ----------
    path : Path
        A file with one array, or with one named ``features`` or ``data``.

    Returns
    -------
    (T, D) array
        Finite floats, with a row for each moment.
    """
    feature_shape(path)
    with _numpy_file(path, FEATURE_KEYS, path.name) as (file, _):
        features = npy.read_array(file, allow_pickle=False)
    if not np.isfinite(features).all():
        raise RecordingError(f"{path.name} holds NaN or infinite values")
    return np.ascontiguousarray(features, np.float64 if features.itemsize > 4 else np.float32)


def read_avletters_matrix(path: Path, limit: float = MAX_SECONDS) -> np.ndarray:
    """Read (T, 60, 80) uint8 from a MATLAB file whose `vid` has a column of pixels for each frame."""
    pixels = math.prod(AVLETTERS_SIZE)
    with _opened(path, "it", "a MATLAB file") as file:
        shape: tuple[int, ...] = next((shape for name, shape, _ in whosmat(file) if name == "vid"), ())
        if shape[:-1] != (pixels,):
            raise RecordingError(f"it has no matrix 'vid' of {pixels} rows")
        check_length((shape[1] - 1) / AVLETTERS_RATE, limit)
        columns = np.asarray(loadmat(file, variable_names=["vid"])["vid"])
    if columns.dtype.kind not in "uif" or not np.isin(columns, np.arange(256)).all():
        raise RecordingError("its pixels are not whole numbers from 0 to 255")
    return np.ascontiguousarray(columns.astype(np.uint8).reshape(*AVLETTERS_SIZE, shape[1]).T)


@contextmanager
def _numpy_file(path: Path, keys: Sequence[str], subject: str) -> Iterator[tuple[IO[bytes], tuple[int, ...]]]:
    """The open bytes of an array and its shape, once its header has shown numbers within the limit."""
    with _opened(path, subject, "a NumPy file") as file:
        if path.suffix.lower() == ".npz":
            archive = zipfile.ZipFile(file)
            members = {name.removesuffix(".npy"): name for name in archive.namelist()}
            usable = [key for key in members if len(members) == 1] or [key for key in keys if key in members]
            if not usable:
                raise RecordingError(
                    f"{subject} holds the arrays {list(members)}: keep one, or name one {keys[0]!r}"
                )
            file = archive.open(members[usable[0]])
        header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = header(file)
        if dtype.kind not in "uif":
            kind = "pickled Python objects, which are never opened" if dtype.hasobject else dtype
            raise RecordingError(f"{subject} must hold an array of real numbers, not {kind}")
        if math.prod(shape) * dtype.itemsize > MAX_BYTES:
            raise RecordingError(f"{subject} holds an array that is larger than the limit of 1 GiB")
        file.seek(0)
        yield file, shape


@contextmanager
def _opened(path: Path, subject: str, kind: str) -> Iterator[IO[bytes]]:
    """An open file. Whatever goes wrong in reading it, apart from a lack of memory, rejects the recording."""
    try:
        with path.open("rb") as file:
            yield file
    except (RecordingError, MemoryError):
        raise
    except Exception as error:  # the readers raise many kinds, depending on where the damage lies
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        raise RecordingError(f"{subject} cannot be read as {kind} ({cause})") from error
