"""Whether pictures are missing from a video file.

FFmpeg reads a file that was copied only in part up to where it ends, mostly without complaint. So the packets
that it finds are compared with the length that the file states, or else the last of them is checked.
"""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from chavf_lib.errors import RecordingError

MAX_SECONDS, MAX_TAKE = 60, 3600  # of one utterance, and of a take that holds many
MAX_LOST = 0.1  # share of a video's length
NOTED_GAP, BRIDGED_GAP = 0.25, 0.5  # seconds without a picture
TORN = "it is cut short: it breaks off, and does not state how long it was"

_INDEXES = b"idx1", b"\x1c\x53\xbb\x6b"  # AVI and Matroska write these after the last packet
_BLOCKS = b"\xa0", b"\xa3", b"\x1f\x43\xb6\x75"  # how Matroska's next packet would start
_MPEG_ENDS = b"\xff" * 4, b"\0\0\1\xb7", b"\0\0\1\xb9"  # padding, and the two end codes


@dataclass(frozen=True)
class Survey:
    """What a video's packets tell before any is decoded. Times are in seconds.

    Attributes
    ----------
    first, last : the time stamps of the first and the last picture
    period : the usual time from one picture to the next
    in_order : whether the time stamps rise from packet to packet, so that they show no reordering
    missing : how much of the stated length has no packets
    open_ended : whether only a damaged last picture can tell that the file was cut
    """

    first: float
    last: float
    period: float
    in_order: bool
    missing: float
    open_ended: bool


class TooLongError(RecordingError):
    """A recording lasts longer than the limit that it was opened with."""


def check_length(seconds: float, limit: float = MAX_SECONDS) -> None:
    """Reject a recording whose last frame comes later after its first than the limit allows."""
    if seconds > limit:
        raise TooLongError(f"it is longer than the limit of {limit} s")


def survey(path: Path, container: InputContainer, stream: av.VideoStream, limit: float) -> Survey:
    """Read all packets of a newly opened file, and reject it if it is too long or plainly cut short."""
    kind = container.format.name.split(",")[0]
    stamps: list[float] = []
    reached = played = 0.0  # seconds: where the packets end, and the sum of the pictures' durations
    last_byte, torn, stamped = 0, False, True
    restart, previous = 0, -np.inf  # the index in `stamps` at which they last started again
    for packet in container.demux():
        if not packet.size:
            continue
        unit, ours = float(packet.time_base or 0), packet.stream.index == stream.index
        last_byte, torn = max(last_byte, (packet.pos or 0) + packet.size), packet.is_corrupt
        if ours or kind not in ("mov", "avi"):  # the others state one length for picture and sound
            reached = max(reached, ((packet.pts or 0) + (packet.duration or 0)) * unit)
        if ours and not packet.is_discard:
            played += (packet.duration or 0) * unit
            if packet.dts is not None:
                restart, previous = len(stamps) if packet.dts < previous else restart, packet.dts
            stamped &= packet.pts is not None  # a program stream may stamp only some frames
            if packet.pts is not None:
                stamps.append(packet.pts * unit)
            check_length(max(played, stamps[-1] - stamps[0] if stamps else 0) - 1, limit)

    steps = np.diff(np.unique(stamps[restart:] if stamped else []))
    period = float(np.median(steps)) if len(steps) else 1 / float(stream.guessed_rate or 25)
    in_order = stamped and bool(np.all(np.diff(stamps) > 0))

    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(last_byte)
        rest = file.read(256)
        file.seek(max(size - 256, 0))
        ending = file.read()
    # Headers are often wrong, so a file that has its closing index is whole whatever they state.
    closed = any(mark in rest for mark in _INDEXES)
    stated = reached if closed else _stated_seconds(kind, container, stream)
    if stated is None:
        if last_byte < (1 - MAX_LOST) * size and not any(ending):
            raise RecordingError("it is cut short: its end is filled with zeros")
        if kind == "mpegts":  # its packets have one length, and B-frames are stored after a later frame
            holes = steps > 1.5 * period
            torn |= all(size % length for length in (188, 192, 204))
            torn |= not in_order and any(holes[-3:]) and not any(holes[:-3])
        elif kind == "matroska":
            torn |= len(rest) > 16 and rest[4:].startswith(_BLOCKS)
        elif kind == "mov":  # each fragment lists its frames ahead of them
            torn |= float((stream.duration or 0) * (stream.time_base or 0)) - reached > NOTED_GAP
        if torn:
            raise RecordingError(TORN)
    missing = stated - reached if stated and stated - reached > 1.5 * period else 0.0
    if stated and missing > MAX_LOST * stated:
        raise RecordingError(f"it is cut short: {reached:.1f} of {stated:.1f} s can be read")
    return Survey(
        first=min(stamps[: restart or None], default=np.inf),
        last=max(stamps[restart:], default=-np.inf),
        period=period,
        in_order=in_order,
        missing=missing,
        open_ended=stated is None and not ending.endswith(_MPEG_ENDS),
    )


def _stated_seconds(kind: str, container: InputContainer, stream: av.VideoStream) -> float | None:
    """The length in the header, if there is one. FFmpeg's own estimates say nothing of what is missing."""
    unit = float(stream.time_base or 0)
    if kind == "mov" and stream.frames:  # a file that was written in fragments counts none
        return (max(stream.start_time or 0, 0) + (stream.duration or 0)) * unit
    if kind == "avi" and 0 < stream.frames < 2**30:  # from there on, the count is a placeholder
        return stream.frames * unit
    if kind in ("matroska", "flv") and container.duration and stream.duration is None:
        return container.duration / av.time_base
    return None


def loss_notes(
    times: list[float], period: float, damaged: int, lost: float = 0, missing: float = 0
) -> tuple[str, ...]:
    """Notes on what is missing from frames at `times`, or a rejection if that is too much.

    `damaged` counts the frames that the decoder patched, and `lost` is the seconds before the first frame and
    after the last whose packets could not be decoded. `period` and `missing` are those of a `Survey`.
    """
    steps = np.diff(times)
    gaps = float(np.sum(steps[steps > max(NOTED_GAP, 2.5 * period)] - period))
    length = times[-1] + period + lost + missing
    if lost + missing > max(MAX_LOST * length, 2.5 * period):
        raise RecordingError(f"it is damaged or cut short: {times[-1]:.1f} of {length:.1f} s can be read")
    if gaps > max(MAX_LOST * length, BRIDGED_GAP):
        raise RecordingError(f"it has gaps: {gaps:.1f} of its {length:.1f} s have no pictures")
    notes = {
        f"{damaged} damaged frame(s) were patched": damaged > 0,
        "the end of the file is missing": missing > 0,
        f"{lost:.1f} s at its start or end cannot be decoded": lost > 2.5 * period,
        f"gaps of {gaps:.1f} s without pictures were bridged": gaps > 0,
    }
    return tuple(note for note, applies in notes.items() if applies)
