"""The rows of a `corpus.csv` or `corpus.xlsx`, checked against each other. No clip is opened here."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from chavf_lib.corpora.spreadsheets import read_sheet
from chavf_lib.corpora.text import has_lost_letters, words_of
from chavf_lib.errors import ChavfError

ALIASES = {"already cropped": "cropped", "fps": "rate", "frame rate": "rate", "right view": "right"}
SPLITS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing", "tst"], "test"),
}
EVALUATION = ("eval", "evaluation")  # the test set in speech research, and the dev set elsewhere
LOST_LETTERS = (
    'Excel writes ? for each letter that plain "CSV" cannot hold. '
    'Put the letters back, and save the sheet as "CSV UTF-8"'
)


class Row(NamedTuple):
    """The cells of one line. The first two columns must be there, and `video` or `features`."""

    speaker: str
    text: str
    video: str
    features: str
    audio: str
    depth: str
    right: str
    calibration: str
    cropped: str
    rate: str
    split: str
    start: str
    end: str
    labels: str

    @property
    def clip(self) -> str:
        """The file or folder that the row is known by."""
        return (self.video or self.features).replace("\\", "/")

    @property
    def person(self) -> tuple[str, ...]:
        """The speaker however typed, since a fold must not part Anna from anna."""
        return words_of(self.speaker)

    @property
    def has_depth(self) -> bool:
        return bool(self.depth or self.right)


def read_rows(sheet: Path) -> tuple[dict[str, tuple[int, Row]], dict[str, str]]:
    """The line number and the row of each clip, by the clip's name; and why the other rows are left out."""
    table = read_sheet(sheet, Row._fields[:2], Row._fields[2:], ALIASES)
    if not (lines := {line: Row(*cells) for line, cells in table}):
        raise ChavfError(f"{sheet} has no rows under its headings")
    if not any(row.clip for row in lines.values()):
        raise ChavfError(f"{sheet} names no clips: it needs a column video or features")
    rejected = {f"{sheet.name}, line {n}": "it names no video" for n, row in lines.items() if not row.clip}
    lines = _with_plain_splits(sheet, {line: row for line, row in lines.items() if row.clip})

    clips: dict[Path, dict[int, Row]] = defaultdict(dict)
    for line, row in lines.items():
        _check_letters(f"{sheet}, line {line}", row)
        path = locate(sheet.parent, row.clip)
        if "?" in row.clip and not path.exists():  # several such names may have become one
            rejected[f"{sheet.name}, line {line}"] = missing(row.clip)
        else:
            clips[path.resolve() if path.exists() else path][line] = row
    _refuse_unsupported(sheet, clips.values())

    rows = {}
    names = short_names([next(iter(same.values())).clip for same in clips.values()], sheet.parent)
    for name, same in zip(names, clips.values(), strict=True):
        (first, row), *others = same.items()
        if conflict := _conflict(same.values()):
            numbers = " and ".join(map(str, same))
            rejected[name] = f"lines {numbers} of {sheet.name} give it different {conflict}"
        else:
            rows[name] = first, row
            rejected |= {f"{sheet.name}, line {n}": f"it repeats line {first}, {name}" for n, _ in others}
    return rows, rejected


def locate(folder: Path, cell: str) -> Path:
    """The file that a cell names, with either kind of slash. macOS stores an accent apart from its letter."""
    name = cell.replace("\\", "/")
    paths = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next((path for path in paths if path.exists()), paths[0])


def missing(cell: str) -> str:
    """The reason to reject a row whose cell names no file. It leaves out the folders of an absolute path."""
    path = PureWindowsPath(cell)
    shown = f"{path.name} at the absolute path that is given" if path.root else cell
    return f"there is no file or folder {shown}" + (f". {LOST_LETTERS}" if "?" in cell else "")


def short_names(clips: list[str], folder: Path) -> list[str]:
    """A different name for each of some paths, none of them absolute, since models and reports hold them.

    A relative path stays as it is, and one inside `folder` becomes relative to it. Of any other, as many
    of the last parts are kept as tell it from the rest.

    Examples
    --------
    >>> short_names(["a.mp4", "/corpus/s1/b.mp4", "/home/ann/films/a.mp4", "D:/c.mp4"], Path("/corpus"))
    ['a.mp4', 's1/b.mp4', 'films/a.mp4', 'c.mp4']
    """
    paths = [PurePosixPath(clip.removeprefix(f"{folder.as_posix()}/")) for clip in clips]
    endings = Counter(path.parts[start:] for path in paths for start in range(len(path.parts)))
    names, uses = [], Counter[str]()
    for clip, path in zip(clips, paths, strict=True):
        name = path.as_posix() if PureWindowsPath(clip).root else clip
        if PureWindowsPath(name).root:
            tails = [path.parts[-count:] for count in range(1, len(path.parts))]
            name = "/".join(next((tail for tail in tails if endings[tail] == 1), path.parts[1:][-1:]))
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def _with_plain_splits(sheet: Path, lines: dict[int, Row]) -> dict[int, Row]:
    """The rows with each split spelt as train, dev or test. If one row has a split, all must."""
    if not any(row.split for row in lines.values()):
        return lines
    spelt = {line: " ".join(words_of(row.split)) for line, row in lines.items()}
    present = set(map(SPLITS.get, spelt.values()))
    absent = [split for split in ("test", "dev") if split not in present]
    splits = SPLITS | {spelling: split for spelling in EVALUATION for split in absent[:1]}
    for line, row in lines.items():
        if spelt[line] not in splits and (row.speaker or row.text):  # a footnote is only rejected
            found = f"not {row.split!r}" if row.split else "but it is empty, while other rows have one"
            raise ChavfError(f"{sheet}, line {line}: the split must be train, dev or test, {found}")
    return {line: row._replace(split=splits.get(spelt[line], "")) for line, row in lines.items()}


def _check_letters(place: str, row: Row) -> None:
    """Stop at a cell that has lost some letters, since others may have lost a last letter unnoticeably."""
    for column, cell, lost in (
        ("speaker", row.speaker, "?" in row.speaker),
        ("text", row.text, has_lost_letters(row.text)),
    ):
        if lost and words_of(cell):  # a cell without any letter may mean "unknown", and only rejects its row
            raise ChavfError(f"{place}: the {column} {cell!r} seems to have lost letters. {LOST_LETTERS}")


def _refuse_unsupported(sheet: Path, clips: Collection[dict[int, Row]]) -> None:
    """Stop at the columns that would cut or label a clip, which are not obeyed."""
    for same in clips:
        if len({row.start for row in same.values()}) > 1:
            raise ChavfError(
                f"{sheet}, line {min(same)}: its video has rows with different starts, but long takes "
                "are not supported. Cut the video into one clip for each utterance"
            )
    for line, row in (item for same in clips for item in same.items()):
        if column := next((name for name in ("start", "end", "labels") if getattr(row, name)), None):
            raise ChavfError(
                f"{sheet}, line {line}: the column {column} is not supported, since a clip is read whole "
                "and is labelled only by its text. Remove or rename the column"
            )


def _conflict(rows: Collection[Row]) -> str | None:
    """What the rows of one clip disagree about, if anything."""
    values: dict[str, set] = {
        "texts or speakers": {(words_of(row.text), row.person) for row in rows},
        "splits": {row.split for row in rows},
        "features": {PureWindowsPath(row.features) for row in rows},
    }
    return next((what for what, different in values.items() if len(different) > 1), None)
