"""`chavf data check`: a picture of a corpus's mouth crops, to see at a glance whether they show mouths."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PIL import Image

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.clips import Clip
from chavf_lib.locations import replacing
from chavf_lib.report.plots.mouths import contact_sheet

MOST_SHOWN = 120  # clips
MARK = "chavf contact sheet"  # in the PNG file's text, so that only such a file is replaced

T = TypeVar("T")


def spread(items: Sequence[T], count: int) -> list[T]:
    """Pick at most `count` of the items, at even steps, so that a quick look meets many speakers.

    Examples
    --------
    >>> spread(range(10), 3), spread("ab", 3)
    ([0, 3, 6], ['a', 'b'])
    """
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def check_destination(path: Path) -> None:
    """Refuse to replace anything but a contact sheet."""
    if path.suffix.lower() != ".png":
        raise ChavfError(f"the contact sheet is a PNG file, so {path} must end in .png")
    if path.exists():
        with suppress(OSError), Image.open(path) as image:
            if image.info.get("Software") == MARK:
                return
        raise ChavfError(
            f"{path} exists and is not a contact sheet, so it is left alone: choose another name"
        )


def write_contact_sheet(clips: Sequence[Clip], path: Path) -> int:
    """Draw the clips, or an even sample of very many, and give how many are shown."""
    check_destination(path)
    shown = spread(clips, MOST_SHOWN)
    figure = contact_sheet([(clip.utterance.name, " ".join(clip.words), clip.mouth()) for clip in shown])
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(draft, dpi=120, metadata={"Software": MARK})
    return len(shown)
