"""Checking the arrays that a user gives to `LipReader`, and making examples of them."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from numbers import Real
from typing import Any

import cv2
import numpy as np

from chavf_lib.checks import finite_array
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.clip import CROP_SIZE
from chavf_lib.recognition.examples import ArrayExample, check_in_step


def examples_of(videos: Sequence[Any], rate: float, audio: Sequence[Any] | None) -> Iterator[ArrayExample]:
    """Make an example of each video in turn, with its sound."""
    if not isinstance(rate, Real) or not 1 <= rate <= 1000:
        raise ChavfError(f"rate must be from 1 to 1000 frames a second, not {rate!r}")
    if isinstance(videos, str) or not isinstance(videos, Sized) or getattr(videos, "ndim", 1) in (2, 3):
        raise ChavfError("videos must be a list of clips: put a single one in brackets, as in [video]")
    sounds = [None] * len(videos) if audio is None else one_each("audio", audio, videos)
    for index, (video, sound) in enumerate(zip(videos, sounds, strict=True)):
        name = f"videos[{index}]"
        samples = None if sound is None else _samples(f"audio[{index}]", sound)
        if isinstance(video, Mouth):
            example = ArrayExample(video, video.rate, samples, name)
        else:
            example = ArrayExample(_mouth(name, video, rate), rate, samples, name)
        try:
            check_in_step(example)
        except RecordingError as error:
            raise ChavfError(
                f"audio[{index}] must be 16 kHz sound as long as its video, but {error}"
            ) from None
        yield example


def are_levels(frames: np.ndarray) -> bool:
    """Tell whether frames lie within the range of gray levels."""
    return frames.dtype == np.uint8 or bool(frames.min() >= 0 and frames.max() <= 255)


def one_each(name: str, values: Iterable[Any], videos: Sequence[Any]) -> list[Any]:
    """Make a list of values, which must be as many as the videos."""
    if isinstance(values, str) or len(listed := list(values)) != len(videos):
        raise ChavfError(f"{name} must be a list with an entry for each of the {len(videos)} videos")
    return listed


def checked_texts(texts: Iterable[str], videos: Sequence[Any]) -> list[str]:
    if not len(videos):
        raise ChavfError("there are no videos")
    for index, text in enumerate(texts := one_each("texts", texts, videos)):
        if not isinstance(text, str) or not text.split():
            raise ChavfError(f"texts[{index}] must be a string with at least one word, not {text!r}")
    return list(map(str, texts))


def _mouth(name: str, video: Any, rate: float) -> Mouth:
    if isinstance(video, str) or hasattr(video, "__fspath__"):
        raise ChavfError(f"{name} must be an array, not the name of a file: read that with read_mouth")
    if np.ndim(video) == 2:
        values = finite_array(name, video, ("frames", "values")).astype(np.float32)
        return Mouth(np.empty((len(values), 0, 0), np.uint8), np.arange(len(values)) / rate, features=values)
    frames = finite_array(name, video, ("frames", "height", "width"))
    if frames.dtype != np.uint8:
        unit = frames.dtype.kind == "f" and frames.min() >= 0 and frames.max() <= 1
        frames = frames.astype(np.float32) * (255 if unit else 1)
        if np.abs(frames - (levels := np.clip(np.rint(frames), 0, 255))).max() < 1e-3:
            frames = levels.astype(np.uint8)  # so that the same pictures give the same features in any type
    if frames.shape[1:] != (size := (CROP_SIZE, CROP_SIZE)):
        frames = np.array([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames])
    return Mouth(frames, np.arange(len(frames)) / rate)


def _samples(name: str, sound: Any) -> np.ndarray:
    samples = finite_array(name, sound, ("samples",))
    return samples / np.float32(np.iinfo(samples.dtype).max + 1) if samples.dtype.kind == "i" else samples
