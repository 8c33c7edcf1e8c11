"""The features of a mouth or a clip: one (T, D) view for each branch of a recipe."""

from collections.abc import Callable, Sequence

import numpy as np

from chavf_lib.checks import finite_array
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import stage
from chavf_lib.experiments.clips import Clip
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.recipes import MODALITIES, Feature
from chavf_lib.features import dynamic_mfcc
from chavf_lib.mouth import Mouth
from chavf_lib.reduction.rows import Rows

Views = list[np.ndarray]


def mouth_views(features: Sequence[Feature], modality: str, rate: float, mouth: Mouth) -> Views:
    """Each feature at `rate` frames a second; those of gray and depth stand side by side."""
    return [
        np.hstack([_of_video(f, mouth, stream, rate) for stream in MODALITIES[modality]]) for f in features
    ]


def clip_views(
    features: Sequence[Feature], modality: str, rate: float, snr: float | None = None
) -> Callable[[Clip], Views]:
    """The same for any clip, through the cache. Audio gets white noise at `snr` decibels.

    Where audio stands beside video, its 39 MFCC values are one more view, the last.
    """
    seen = [stream for stream in MODALITIES[modality] if stream != "audio"]
    of_sound = [dynamic_mfcc] if seen else features
    codes = [fingerprint(_of_video, feature, rate) for feature in features]

    def cached(clip: Clip, feature: Feature, code: str, stream: str) -> np.ndarray:
        key = fingerprint(code, clip.key, stream)
        return stage("features", key, lambda: _of_video(feature, clip.mouth(), stream, rate)).result()

    def views(clip: Clip) -> Views:
        video = [
            np.hstack([cached(clip, feature, code, stream) for stream in seen])
            for feature, code in zip(features, codes, strict=True)
            if seen
        ]
        if "audio" not in MODALITIES[modality]:
            return video
        if (cepstra := clip.cepstra(snr)) is None:
            raise RecordingError("it has no sound")
        return video + [_checked(feature, cepstra) for feature in of_sound]

    return views


def clip_rows(feature: Feature, modality: str, rate: float, clips: Sequence[Clip]) -> Rows:
    """One feature's frames over all the clips, read from the cache whenever they are needed."""
    views = clip_views([feature], modality, rate)
    origin = fingerprint(clip_rows, feature, modality, rate, repr([clip.key for clip in clips]))
    return Rows(lambda: (views(clip)[0] for clip in clips), origin)


def _of_video(feature: Feature, mouth: Mouth, stream: str, rate: float) -> np.ndarray:
    video = getattr(mouth.at_rate(rate), stream, None)
    if video is None:
        raise RecordingError(f"it has no {stream}")
    return _checked(feature, video)


def _checked(feature: Feature, frames: np.ndarray) -> np.ndarray:
    name = f"the result of {getattr(feature, '__name__', 'a feature')}"
    values = finite_array(name, feature(frames.copy()), ("frames", "values"))
    if len(values) != len(frames):
        raise ChavfError(f"{name} must have a row for each of the {len(frames)} frames, not {len(values)}")
    return values
