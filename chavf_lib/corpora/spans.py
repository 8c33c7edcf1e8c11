"""Where the utterances of a long take lie, as users write it: in a sheet's cells, or in a label file."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from chavf_lib.errors import RecordingError
from chavf_lib.mouth.losses import MAX_SECONDS, MAX_TAKE
from chavf_lib.mouth.takes import Span

SHORTEST = 0.1  # seconds
LIP_MARGIN = 0.2  # seconds for which the lips move before and after the sound
SHARED = 0.5  # seconds by which neighbours may overlap, and are then parted in the middle
SILENCES = ("", "sil", "sp", "pau", "<sil>")
HTK_UNITS = 10**7  # in a second
_SECONDS = r"\d+(?:[.,]\d*)?|[.,]\d+"
_SPREADSHEET = (
    ". A spreadsheet takes 1:05 for hours and minutes, and may take 1.5 for a date: "
    "format the column as text and type the times again"
)


def read_span(start: str, end: str) -> Span:
    """Read two times, in seconds or as m:ss.s or h:mm:ss.s. An empty one is that end of the take.

    Examples
    --------
    >>> read_span("59,5", "1:02.25")
    Span(start=59.5, end=62.25)
    """
    span = Span(_seconds(start) if start else 0.0, _seconds(end) if end else Span().end)
    # Excel makes 0:05:00 of 0:05, so that a span of one second would pass for one of a minute.
    minutes = [bool(re.search(r":\d\d:00$", cell)) for cell in (start, end)]
    if end and (all(minutes) or not SHORTEST <= round(span.end - span.start, 6) <= MAX_SECONDS):
        hint = _SPREADSHEET if any(minutes) else ""
        limits = f"from {SHORTEST} s to {'under ' * all(minutes)}{MAX_SECONDS} s"
        raise RecordingError(f"a span must last {limits}, but this is from {start or 0} to {end}{hint}")
    if span.start > MAX_TAKE:
        raise RecordingError(f"it starts at {start}, but a take may last only an hour")
    return span


def _seconds(cell: str) -> float:
    # A workbook's duration comes with its days.
    found = re.fullmatch(rf"(?:0 days )?(?:(?:(\d+):)?(\d+):(?=[0-5]?\d(?!\d)))?({_SECONDS})", cell)
    if not found:
        raise RecordingError(f"{cell!r} is not a time such as 62.5 or 1:02.5{_SPREADSHEET}")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(3600 * hours + 60 * minutes + seconds, 6)


def read_lines(path: Path) -> list[str]:
    """Read the lines of a text file in UTF-8, or in the UTF-16 that Windows calls Unicode."""
    content = path.read_bytes()
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return [line.strip() for line in content.decode("utf-16" if wide else "utf-8-sig").splitlines()]
    except UnicodeDecodeError:
        raise RecordingError(f"{path.name} cannot be read: save it as plain text in UTF-8") from None


def read_labels(path: Path) -> list[tuple[int, str, str, str]]:
    """Give the line, start, end and text of each label in an HTK, Audacity or SRT file, without silences."""
    lines = read_lines(path)
    labels = _subtitles(lines) if any("-->" in line for line in lines) else _plain_labels(lines, path.name)
    if not (spoken := [label for label in labels if label[3].lower() not in SILENCES]):
        raise RecordingError(f"{path.name} has no labels with words")
    return spoken


def _subtitles(lines: list[str]) -> Iterator[tuple[int, str, str, str]]:
    cues = [index for index, line in enumerate(lines) if "-->" in line]
    for cue, following in pairwise([*cues, len(lines)]):
        numbered = following < len(lines) and lines[following - 1].isdigit()
        text = re.sub(r"<[^>]*>|\{\\[^}]*\}", "", " ".join(lines[cue + 1 : following - numbered]))
        start, _, end = lines[cue].partition("-->")
        yield cue + 1, start.strip() or "?", (end.split() or ["?"])[0], text.strip()


def _plain_labels(lines: list[str], name: str) -> Iterator[tuple[int, str, str, str]]:
    labels = []
    for number, line in enumerate(lines, 1):
        if found := re.fullmatch(rf"({_SECONDS})\s+({_SECONDS})(?:\s+(.*))?", line):
            labels.append((number, found[1], found[2], found[3] or ""))
        elif line and not line.startswith("\\"):  # which is how Audacity gives a label's frequencies
            raise RecordingError(f"line {number} of {name} is not a start, an end and a text")
    times = [time for label in labels for time in label[1:3]]
    is_htk = all(map(str.isdigit, times)) and any(float(time) > MAX_TAKE for time in times)
    for number, start, end, text in labels:
        if is_htk:  # whose recogniser writes a score after the word
            start, end = (f"{float(time) / HTK_UNITS:.7f}" for time in (start, end))
            text = re.sub(r"\s+-?\d+\.\d+$", "", text)
        yield number, start, end, text


def collide(first: Span, second: Span) -> bool:
    """Whether two spans share too much to be two utterances."""
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared > min(SHARED, (first.end - first.start) / 3, (second.end - second.start) / 3)
