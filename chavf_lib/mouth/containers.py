"""How long a video file ought to be.

FFmpeg reads a file that was copied only in part up to where it ends, often without complaint. Frame counts
and durations in headers are too often wrong to tell by, but a container also states its length in bytes.
"""

from pathlib import Path
from typing import BinaryIO


def share_present(path: Path) -> float:
    """The share of its bytes that an MP4, QuickTime, AVI, Matroska or WebM file has; 1 if that is unknown."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(12)
        if head.startswith(b"RIFF"):
            stated = 0 if head[4:8] == b"\xff" * 4 else 8 + int.from_bytes(head[4:8], "little")
        elif head.startswith(b"\x1a\x45\xdf\xa3"):
            file.seek(0)
            file.seek(min(_element_end(file), size))  # the header, and then the segment that holds all else
            stated = _element_end(file)
        else:
            stated = _boxes_end(file) if head[4:8] == b"ftyp" else 0
    return size / stated if stated > size else 1.0


def _element_end(file: BinaryIO) -> int:
    """Of a Matroska element: 4 bytes of name, and a length whose leading zeros count its further bytes."""
    first = file.read(5)[4:]
    width = 9 - int.from_bytes(first).bit_length()
    unknown = 2 ** (7 * width) - 1  # which a live recording states
    length = int.from_bytes(first + file.read(width - 1)) & unknown
    return 0 if length == unknown or width > 8 else file.tell() + length


def _boxes_end(file: BinaryIO) -> int:
    """Of the last MP4 box with media in it. Some phones append bytes that are no box."""
    place = end = 0
    file.seek(0)
    while len(head := file.read(16)) == 16:
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if not 8 <= length < 2**40:
            break
        place = file.seek(place + length)
        end = place if head[4:8] == b"mdat" else end
    return end
