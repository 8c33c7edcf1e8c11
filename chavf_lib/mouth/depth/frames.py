"""Frames with depth, as the alignment takes them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth.depth.cameras import Camera


class Frame(NamedTuple):
    """One moment of a recording with depth. A plain (time, gray, depth) tuple does as well.

    Attributes
    ----------
    time : float
        Seconds.
    gray : (H, W) uint8 array
        The gray image.
    depth : (H, W) array or callable
        Millimetres, pixel for pixel with `gray`, 0 where unknown. If that is costly to make, give a
        function: it is called once, as `depth(box=box)`, for the `Box` round the face.
    name : str
        The file that the depth comes from, for messages.
    """

    time: float
    gray: np.ndarray
    depth: np.ndarray | Callable[..., np.ndarray]
    name: str = ""


DepthFrames = Iterable[Frame | tuple[float, np.ndarray, np.ndarray | Callable[..., np.ndarray]]]


@dataclass(frozen=True)
class GrayFrames:
    """The frames as the face tracker takes them, checked on the way."""

    frames: DepthFrames
    camera: Camera

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        if isinstance(self.frames, Iterator):
            raise ChavfError("frames are looped over more than once: pass a list, not an iterator")
        first, last = None, -np.inf
        for number, (time, gray, depth, _) in enumerate((Frame(*item) for item in self.frames), 1):
            self.camera.check(gray, f"frame {number}", np.uint8)
            if not callable(depth):
                self.camera.check(depth, f"the depth of frame {number}")
                if depth.dtype == np.uint8 or 0 < np.fmax.reduce(depth, axis=None) < 100:
                    raise RecordingError(
                        f"the depth of frame {number} is too small or coarse for millimetres"
                    )
            if not time > last:
                raise RecordingError(f"frame {number} is not later than the one before it")
            first, last = time if first is None else first, time
            yield time - first, gray
