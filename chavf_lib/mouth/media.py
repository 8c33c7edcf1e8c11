"""Gray frames and sound from a video file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import get_ident

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import SAMPLE_RATE
from chavf_lib.mouth.containers import share_present

MAX_SECONDS = 60
MAX_PIXELS = 4096 * 4096
LEAST_KEPT = 0.9  # share of a video that was cut short


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    try:
        # An absolute path keeps FFmpeg from reading a name such as "take:1.mp4" as an address.
        with av.open(str(path.absolute()), metadata_errors="ignore") as container:
            if (container.duration or 0) / av.time_base > MAX_SECONDS + 1:
                raise RecordingError(f"it is longer than the limit of {MAX_SECONDS} s")
            yield container
    except av.FFmpegError as error:
        raise RecordingError(f"it cannot be read ({_cause(path, error)})") from error


def _cause(path: Path, error: av.FFmpegError) -> str | None:
    if isinstance(error, OSError) or not path.is_file():
        return error.strerror
    if not path.stat().st_size:
        return "the file is empty"
    return "the file is cut short" if share_present(path) < 1 else error.strerror


@cache
def _reformatter(thread: int) -> VideoReformatter:
    """Setting one up takes as long as converting a hundred frames."""
    return VideoReformatter()


def _gray(frame: av.VideoFrame) -> np.ndarray:
    if frame.format.name == "yuv420p" and frame.color_range != ColorRange.JPEG:
        # Most video is of this kind. FFmpeg would stretch its levels, 16 to 235, alike but far more slowly.
        luma: np.ndarray = np.from_dlpack(frame.planes[0])
        return cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)
    # Waking FFmpeg's threads would take longer than the work.
    return _reformatter(get_ident()).reformat(frame, format="gray", threads=1).to_ndarray()


class VideoFile:
    """The upright frames of a file as (seconds, (H, W) uint8 image), decoded anew by each loop.

    After a whole loop, `damaged` counts the frames that the decoder patched or dropped.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.damaged, self._present = 0, 1.0

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        first, last = None, -1.0
        for frame, time in self._decode():
            first = time if first is None else first
            if time - first <= last:
                continue
            last = time - first
            if last > MAX_SECONDS:
                raise RecordingError(f"it is longer than the limit of {MAX_SECONDS} s")
            image, turns = _gray(frame), round(frame.rotation / 90)
            yield last, np.ascontiguousarray(np.rot90(image, turns) if turns else image)

    @property
    def notes(self) -> tuple[str, ...]:
        patched = (f"{self.damaged} damaged frame(s) were patched",) if self.damaged else ()
        return patched + (("the end of the file is missing",) if self._present < 1 else ())

    def start(self) -> float:
        """The first frame's time stamp, which is not always the start that the file declares."""
        return next((time for _, time in self._decode()), 0.0)

    def _decode(self) -> Iterator[tuple[av.VideoFrame, float]]:
        self.damaged = 0
        with _open(self.path) as container:
            if not container.streams.video:
                raise RecordingError("it has no video track")
            stream = container.streams.video[0]
            if stream.codec_context is None:
                raise RecordingError("its video codec is unknown")
            if stream.width * stream.height > MAX_PIXELS:
                raise RecordingError(f"its frames are larger than the limit of {MAX_PIXELS:,} pixels")
            self._present = share_present(self.path)
            if self._present < LEAST_KEPT:
                raise RecordingError(f"it is cut short: only {self._present:.0%} of its bytes are there")
            stream.codec_context.thread_count = 1
            period = 1 / float(stream.guessed_rate or 25)
            time = -period
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    self.damaged += 1
                    continue
                for frame in frames:
                    self.damaged += frame.is_corrupt
                    time = time + period if frame.pts is None else frame.time
                    yield frame, time
            promised = float((stream.duration or 0) * (stream.time_base or 0))
            if self.damaged and time - _start(stream) < LEAST_KEPT * promised - period:
                raise RecordingError(f"it is cut short: {max(time, 0):.1f} of {promised:.1f} s can be read")


def _start(stream: av.stream.Stream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def read_audio(path: Path | str) -> np.ndarray | None:
    """The sound track as 16 kHz mono float32 from the first video frame on; None if absent or all zero."""
    with _open(Path(path)) as container:
        if not container.streams.audio:
            return None
        resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE)
        pieces, delay = [np.zeros(0, np.float32)], None
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                lost = (packet.duration or 0) * (packet.time_base or 0)
                pieces.append(np.zeros(round(lost * SAMPLE_RATE), np.float32))
                continue
            for frame in frames:
                if delay is None:
                    origin = VideoFile(path).start() if container.streams.video else _start(packet.stream)
                    delay = round(((frame.time or 0) - origin) * SAMPLE_RATE)
                pieces += [piece.to_ndarray()[0] for piece in resampler.resample(frame)]
        pieces += [piece.to_ndarray()[0] for piece in resampler.resample(None)]
    sound = np.concatenate(pieces)
    if delay is None or not sound.any() or abs(delay) > MAX_SECONDS * SAMPLE_RATE:
        return None
    return np.pad(sound, (delay, 0)) if delay > 0 else sound[-delay:]
