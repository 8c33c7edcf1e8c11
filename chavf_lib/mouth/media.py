"""Gray frames and sound from a video file, decoded by FFmpeg through PyAV."""

from bisect import insort
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.clip import SAMPLE_RATE
from chavf_lib.mouth.display import MAX_PIXELS, Display, check_size
from chavf_lib.mouth.losses import MAX_SECONDS, TORN, Survey, check_length, loss_notes, survey

__all__ = ["MAX_PIXELS", "MAX_SECONDS", "VideoFile", "memory_errors", "read_audio"]

RESTART = 0.1  # seconds: time stamps that go further back have started again
SOUND_SLACK = 0.04  # seconds that sound may drift from its time stamps before it is put back
_REORDERED = 16  # the most frames that a codec stores out of their order
# Before version 19, PyAV refuses a file whose title or other tags are not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


@contextmanager
def memory_errors() -> Iterator[None]:
    """Raise `MemoryError` where FFmpeg or OpenCV runs out of memory, which is no fault of a recording."""
    try:
        yield
    except av.FFmpegError as error:
        if isinstance(error, MemoryError):
            raise MemoryError("FFmpeg ran out of memory") from error
        raise
    except cv2.error as error:
        if any(sign in str(error) for sign in ("Insufficient memory", "bad_alloc", "bad allocation")):
            raise MemoryError("OpenCV ran out of memory") from error
        raise


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    try:
        # An absolute path keeps FFmpeg from reading a name such as "take:1.mp4" as an address.
        with memory_errors(), av.open(str(path.absolute()), "r", **_ANY_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        cause = error.strerror
        if isinstance(error, av.InvalidDataError | EOFError | BlockingIOError) and path.is_file():
            cause = "the file is " + (
                "damaged, cut short or no recording" if path.stat().st_size else "empty"
            )
        raise RecordingError(f"it cannot be read ({cause})") from error


def _pictures(container: InputContainer) -> list[av.VideoStream]:
    """The video tracks, without cover art and thumbnails."""
    return [track for track in container.streams.video if not track.disposition & Disposition.attached_pic]


def _decoded(packet: av.Packet) -> list[Any] | None:
    """A packet's frames, or None if it is damaged."""
    try:
        with memory_errors():
            return packet.decode()
    except av.FFmpegError:
        return None


class VideoFile:
    """The frames of a video file, as a player shows them and in gray.

    Each loop decodes the file anew and gives pairs of a time, in seconds from the first frame, and an (H, W)
    uint8 image. It raises `RecordingError` if the file is unreadable, over a limit, or has lost too many
    pictures; some losses show only at the end of the loop.

    Parameters
    ----------
    path : Path or str
        A file in any format that FFmpeg reads.
    limit : float
        The seconds that it may last.

    Attributes
    ----------
    damaged : int
        After a whole loop, the number of frames that the decoder patched or dropped.
    notes : tuple of str
        After a whole loop, what was wrong with the file, though it could be used.

    Examples
    --------
    >>> times, images = zip(*VideoFile("hello.mp4"))  # doctest: +SKIP
    """

    def __init__(self, path: Path | str, limit: float = MAX_SECONDS) -> None:
        self.path, self.limit = Path(path), limit
        self.damaged = 0
        self.notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        packets = self._survey()
        with self._opened() as (container, stream):
            display, times, first, last = None, [], 0.0, 0.0
            for frame, stamp, origin in self._timed(container, stream, packets):
                if display is None:
                    display, first = Display(stream, frame), stamp
                last = stamp
                times.append(stamp - origin)
                yield times[-1], display(frame)
        if not times:
            raise RecordingError("it has no frames that can be decoded")
        lost = max(first - packets.first, 0) + max(packets.last - last, 0)
        self.notes = loss_notes(times, packets.period, self.damaged, lost, packets.missing)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with _open(self.path) as container:
            if not (tracks := _pictures(container)):
                raise RecordingError("it has no video track")
            if (decoder := tracks[0].codec_context) is None:
                raise RecordingError("its video codec is unknown")
            check_size(decoder.width, decoder.height)
            decoder.thread_count = 1
            yield container, tracks[0]

    def _survey(self) -> Survey:
        with self._opened() as (container, stream):
            return survey(self.path, container, stream, self.limit)

    def _origins(self) -> Iterator[float]:
        """The time stamp that stands for 0 s: at the first frame, and again after each restart."""
        packets = self._survey()
        with self._opened() as (container, stream):
            # AVI has no time stamps, and FFmpeg makes them up a frame late where there are B-frames.
            late = container.format.name == "avi" and stream.codec_context.has_b_frames
            for origin, _ in groupby(origin for *_, origin in self._timed(container, stream, packets)):
                yield origin - late * packets.period

    def _timed(
        self, container: InputContainer, stream: av.VideoStream, packets: Survey
    ) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Each frame with its time stamp, and the time stamp that stands for 0 s there."""
        frames = self._decode(container, stream, packets)
        if packets.in_order and stream.codec_context.has_b_frames:
            frames = _with_sorted_stamps(frames)
        origin, previous = None, -np.inf
        for frame, stamp in frames:
            if origin is None:
                origin = stamp
            elif stamp < previous - RESTART:
                origin += stamp - previous - packets.period
            elif stamp <= previous:
                continue
            previous = stamp
            check_length(stamp - origin, self.limit)
            yield frame, stamp, origin

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, packets: Survey
    ) -> Iterator[tuple[av.VideoFrame, float]]:
        self.damaged, stamp = 0, -packets.period
        before = deque([0], maxlen=2)  # the damage before the last packet, and before the decoder is drained
        for packet in container.demux(stream):
            before.append(self.damaged)
            frames = _decoded(packet)
            if damaged := 1 if frames is None else sum(frame.is_corrupt for frame in frames):
                # Some decoders report a lack of memory as damage. Then this raises MemoryError.
                np.empty((_REORDERED, stream.codec_context.height, stream.codec_context.width), np.uint8)
                self.damaged += damaged
            for frame in frames or ():
                stamp = stamp + packets.period if frame.time is None else frame.time
                yield frame, stamp
        if packets.open_ended and self.damaged > before[0]:
            raise RecordingError(TORN)


def _with_sorted_stamps(
    frames: Iterable[tuple[av.VideoFrame, float]],
) -> Iterator[tuple[av.VideoFrame, float]]:
    """AVI stamps frames in the order in which they are stored, and B-frames are shown in another."""
    waiting: deque[av.VideoFrame] = deque()
    stamps: list[float] = []
    for frame, stamp in frames:
        waiting.append(frame)
        insort(stamps, stamp)
        if len(waiting) > _REORDERED:
            yield waiting.popleft(), stamps.pop(0)
    yield from zip(waiting, stamps, strict=True)


def read_audio(path: Path | str) -> np.ndarray | None:
    """Read the sound of a video or sound file, in step with its frames.

    Gaps and damaged parts become silence, so that what follows them keeps its time.

    Parameters
    ----------
    path : Path or str
        A file in any format that FFmpeg reads. Its first sound track is used.

    Returns
    -------
    (samples,) float32 array or None
        Mono sound at 16 kHz, from the first video frame on. None if there is no sound, or it is all zero.

    Examples
    --------
    >>> seconds = len(read_audio("hello.mp4")) / SAMPLE_RATE  # doctest: +SKIP
    """
    write_sound(Path(path), file := BytesIO(), MAX_SECONDS)
    sound = np.frombuffer(bytearray(file.getbuffer()), np.float32)
    return sound if sound.any() else None


def write_sound(path: Path, file: IO[bytes], limit: float) -> None:
    """Write the float32 samples that `read_audio` describes to an empty file, a piece at a time."""
    with _open(path) as container:
        if not container.streams.audio:
            return
        stream = container.streams.audio[0]
        if stream.codec_context is None:
            raise RecordingError("its audio codec is unknown")
        origins = VideoFile(path, limit)._origins() if _pictures(container) else iter(())
        frames = (frame for packet in container.demux(stream) for frame in _decoded(packet) or ())
        for (start, *_), run in groupby(_placed(frames, origins, limit), key=lambda placed: placed[0]):
            resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE)
            place = round(start * SAMPLE_RATE)
            file.seek(4 * max(place, 0))  # A gap before this place is filled with zeros.
            for frame in chain((frame for _, frame in run), [None]):
                for piece in resampler.resample(frame):
                    file.write(piece.to_ndarray()[0, max(-place, 0) :].tobytes())
                    place += piece.samples
            file.truncate()


def _placed(
    frames: Iterable[av.AudioFrame], origins: Iterator[float], limit: float
) -> Iterator[tuple[tuple, av.AudioFrame]]:
    """Each frame with its run: the second at which unbroken sound of one format starts, and that format."""
    origin, previous, start, due, form = None, 0.0, 0.0, 0.0, None
    for frame in frames:
        stamp: float = due + (origin or 0) if frame.time is None else frame.time
        if origin is None or stamp < previous - RESTART:
            origin = next(origins, stamp - due)
        if form is None or abs(stamp - origin - due) > SOUND_SLACK:
            start = due = stamp - origin
        if (own := (frame.format.name, frame.layout.name, frame.sample_rate)) != form:
            start, form = due, own
        previous, due = stamp, due + frame.samples / frame.sample_rate
        check_length(due - 1, limit)
        yield (start, form), frame
