"""Recordings with depth, read frame by frame. Depth is worked out only when and where it is asked for."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.depth.cameras import Box, Camera, RgbdRig, StereoRig
from chavf_lib.mouth.depth.frames import Frame
from chavf_lib.mouth.depth.registration import register_depth
from chavf_lib.mouth.depth.stereo import stereo_depth
from chavf_lib.mouth.images import read_image
from chavf_lib.mouth.media import VideoFile


class RgbdFiles:
    """The frames of a depth camera, as `Frame`s that each loop reads anew from image files.

    Parameters
    ----------
    colour : sequence of Path or str
        The colour images, which are read as gray.
    depth : sequence of Path or str
        As many 16-bit images in millimetres, with 0 where depth is unknown.
    times : sequence of float
        The seconds at which they were taken.
    rig : RgbdRig
        The calibration with which depth is laid on colour.
    """

    def __init__(
        self,
        colour: Sequence[Path | str],
        depth: Sequence[Path | str],
        times: Sequence[float] | np.ndarray,
        rig: RgbdRig,
    ) -> None:
        self.colour, self.depth = [Path(path) for path in colour], [Path(path) for path in depth]
        self.times, self.rig, self.camera = times, rig, rig.colour
        if not len(colour) == len(depth) == len(times):
            last = " and ".join(paths[-1].name for paths in (self.colour, self.depth) if paths)
            raise RecordingError(
                f"it has {len(colour)} colour images, {len(depth)} depth images and {len(times)} times"
                + (last and f", ending with {last}")
            )

    def __iter__(self) -> Iterator[Frame]:
        for time, colour, depth in zip(self.times, self.colour, self.depth, strict=True):
            gray = read_image(colour, cv2.IMREAD_GRAYSCALE)
            self.camera.check(gray, colour.name)
            yield Frame(float(time), gray, partial(self._registered, depth), depth.name)

    def _registered(self, path: Path, box: Box | None = None) -> np.ndarray:
        depth = read_image(path, cv2.IMREAD_UNCHANGED)
        if depth.ndim == 3 or depth.dtype != np.uint16:
            kind = "colourised" if depth.ndim == 3 else f"{8 * depth.itemsize}-bit ({depth.dtype})"
            raise RecordingError(
                f"{path.name} is {kind}, but depth must be one channel of 16-bit millimetres"
            )
        self.rig.depth.check(depth, path.name)
        return register_depth(depth, self.rig, box=box)


class StereoFiles:
    """The frames of a stereo camera, as `Frame`s that each loop decodes anew from two video files.

    Parameters
    ----------
    left, right : Path or str
        Videos that are rectified and in step. The gray images are the left ones.
    rig : StereoRig
        The calibration with which depth is worked out.
    """

    def __init__(self, left: Path | str, right: Path | str, rig: StereoRig) -> None:
        self.left, self.right, self.rig, self.camera = VideoFile(left), VideoFile(right), rig, rig.camera

    def __iter__(self) -> Iterator[Frame]:
        names = self.left.path.name, self.right.path.name
        pairs = zip_longest(_checked(self.left, self.camera), _checked(self.right, self.camera))
        for count, (left, right) in enumerate(pairs):
            if left is None or right is None:
                short, long = names if left is None else names[::-1]
                raise RecordingError(
                    f"{short} has {count} frames, but {long} has {count + 1 + sum(1 for _ in pairs)}"
                )
            yield Frame(
                left[0], left[1], partial(stereo_depth, left[1], right[1], self.rig), " and ".join(names)
            )

    @property
    def notes(self) -> tuple[str, ...]:
        """The damage that the last whole loop met."""
        return tuple(
            f"{video.path.name}: {note}" for video in (self.left, self.right) for note in video.notes
        )


def _checked(video: VideoFile, camera: Camera) -> Iterator[tuple[float, np.ndarray]]:
    try:
        for time, image in video:
            camera.check(image, "it")
            yield time, image
    except RecordingError as error:
        raise RecordingError(f"{video.path.name}: {error}") from error
