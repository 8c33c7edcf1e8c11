"""Any recording, with the mouth cut as Ahmad et al. cut it; and the file that corrects a box by hand."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from chavf_lib.corpora.corpus import Recording
from chavf_lib.corpora.simulator import Take
from chavf_lib.corpora.spreadsheets import read_sheet
from chavf_lib.errors import ChavfError
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.box import MouthBox, boxed_mouth, resized


@dataclass(frozen=True)
class Boxed:
    """A recording whose mouth is cut by one fixed box, and resized to 80x80.

    Attributes
    ----------
    source : Recording
        Where the pictures and the sound come from.
    box : MouthBox or None
        In pixels; by default the one that the first face gives.
    """

    source: Recording
    box: MouthBox | None = None
    camera = None

    @property
    def cropped(self) -> bool:
        return self.source.cropped

    @property
    def enlarges(self) -> bool:
        """Whether the source's own crop is used: it has no whole face, or one that is slow to simulate."""
        return self.box is None and (self.cropped or isinstance(self.source, Take))

    def frames(self) -> Iterable[tuple]:
        return self.source.frames()

    def mouth(self) -> Mouth:
        if not self.enlarges:
            return boxed_mouth(self.frames(), self.box)
        small = self.source.mouth()
        return replace(small, gray=np.array(list(map(resized, small.gray))), depth=None)

    def audio(self) -> np.ndarray | None:
        return self.source.audio()


def read_boxes(path: Path, names: Collection[str]) -> dict[str, MouthBox]:
    """Read a sheet of mouth boxes that were corrected by hand.

    Parameters
    ----------
    path : Path
        A CSV or .xlsx file with the columns recording, left, top, width and height, in pixels.
    names : collection of str
        The names of the corpus's utterances. A row with another name is an error.

    Returns
    -------
    dict of str to MouthBox
        By the utterance's name.
    """
    boxes: dict[str, MouthBox] = {}
    for line, (name, *cells) in read_sheet(path, ["recording", *MouthBox._fields]):
        name = name.replace("\\", "/")
        if PureWindowsPath(name).root:  # a clip that is listed by its absolute path is named by the end of it
            name = max((known for known in names if name.endswith(f"/{known}")), key=len, default=name)
        if name not in names:
            raise ChavfError(f"{path}, line {line}: no recording is called {name!r}; one is {min(names)!r}")
        try:
            box = MouthBox(*(round(float(cell.replace(",", "."))) for cell in cells))
        except (ValueError, OverflowError):
            raise ChavfError(f"{path}, line {line}: a box is four numbers of pixels, not {cells}") from None
        if min(box) < 0 or min(box.width, box.height) < 8:
            raise ChavfError(f"{path}, line {line}: a box must lie in the frame, and span at least 8 pixels")
        if boxes.setdefault(name, box) != box:
            raise ChavfError(f"{path}, line {line}: {name} has another box on an earlier line")
    return boxes
