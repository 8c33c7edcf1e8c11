"""Recordings with features that were computed elsewhere, such as landmarks or a network's embeddings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from chavf_lib.corpora.recordings.depth import KinectImages, StereoVideo
from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo, sound_of, with_rate_checked
from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.arrays import feature_shape, read_features
from chavf_lib.mouth.clip import interpolate
from chavf_lib.mouth.clips import FRAME_RATE
from chavf_lib.mouth.depth import Camera
from chavf_lib.mouth.losses import check_length

SLACK = 2  # rows that may be missing or left over at the end

Video = FaceVideo | FaceImages | KinectImages | StereoVideo


@dataclass(frozen=True)
class Precomputed:
    """A file of features, with or without the video that they describe.

    Attributes
    ----------
    path : Path
        A .npy or .npz file of (T, D) numbers.
    video : recording or None
        Its mouth gets the features. There must be a row for each frame, or the rows must last as long as it.
    rate : float or None
        Rows a second, where there is not one for each frame of a video; by default 25.
    sound : Path or None
        A sound file that starts with the first row, where there is no video.
    """

    path: Path
    video: Video | None = None
    rate: float | None = None
    sound: Path | None = None

    @property
    def cropped(self) -> bool:
        return self.video is not None and self.video.cropped

    @property
    def camera(self) -> Camera | None:
        return self.video.camera if self.video else None

    def frames(self) -> Iterable[tuple]:
        if self.video is None:
            raise RecordingError("it has features and no video")
        return self.video.frames()

    def mouth(self) -> Mouth:
        count, rate = feature_shape(self.path)[0], self.rate or FRAME_RATE
        if self.video is None:
            check_length((count - 1) / rate)
            blank = np.zeros((count, 0, 0), np.uint8)
            return Mouth(blank, np.arange(count) / rate, features=read_features(self.path))
        mouth = self.video.mouth()
        frames, seconds = len(mouth.times), mouth.times[-1] + 1 / mouth.rate
        if abs(count - frames) <= SLACK:
            features = read_features(self.path)[np.minimum(np.arange(frames), count - 1)]
            return with_rate_checked(replace(mouth, features=features), self.rate)
        if abs(count / rate - seconds) > SLACK / min(rate, mouth.rate) + 1e-6:
            raise RecordingError(
                f"{self.path.name} has {count} rows, which last {count / rate:.2f} s at {rate:g} a second, "
                f"but the video has {frames} frames in {seconds:.2f} s: give the rate of the rows"
            )
        features = interpolate(read_features(self.path), np.arange(count) / rate, mouth.times)
        return replace(mouth, features=features)

    def audio(self) -> np.ndarray | None:
        return self.video.audio() if self.video else sound_of(self.sound)
