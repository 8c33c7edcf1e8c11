"""The rows of a `corpus.csv` or `corpus.xlsx`, checked against each other. No clip is opened here."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from chavf_lib.corpora.spans import LIP_MARGIN, collide, read_labels, read_span
from chavf_lib.corpora.spreadsheets import as_typed, read_sheet
from chavf_lib.corpora.text import has_lost_letters, words_of
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth.takes import Span, parted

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
    """The cells of one line. A sheet needs `speaker`, `text` or `labels`, and `video` or `features`."""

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


class Listed(NamedTuple):
    """An utterance: its line in the sheet, its cells, and its span, which may be the whole clip."""

    line: int
    row: Row
    span: Span


def read_rows(sheet: Path) -> tuple[dict[str, Listed], dict[str, str]]:
    """Each utterance by its name; and why the other rows are left out."""
    table = read_sheet(sheet, ("speaker", "text or labels"), Row._fields[2:], ALIASES)
    if not (lines := {line: Row(*map(as_typed, cells)) for line, cells in table}):
        raise ChavfError(f"{sheet} has no rows under its headings")
    if not any(row.clip for row in lines.values()):
        raise ChavfError(f"{sheet} names no clips: it needs a column video or features")
    rejected = {f"{sheet.name}, line {n}": "it names no video" for n, row in lines.items() if not row.clip}
    lines = _with_plain_splits(sheet, {line: row for line, row in lines.items() if row.clip})

    clips: dict[Path, list[Listed]] = defaultdict(list)
    for line, row in lines.items():
        _check_letters(f"{sheet}, line {line}", row)
        path = locate(sheet.parent, row.clip)
        try:
            if "?" in row.clip and not path.exists():  # several such names may have become one
                raise RecordingError(missing(row.clip))
            found = _utterances(line, row, sheet.parent, rejected)
        except (RecordingError, OSError) as error:
            rejected[f"{sheet.name}, line {line}"] = without_folders(error)
        else:
            if found:
                clips[path.resolve() if path.exists() else path] += found

    rows: dict[str, Listed] = {}
    names = short_names([same[0].row.clip for same in clips.values()], sheet.parent)
    for name, same in zip(names, clips.values(), strict=True):
        rows |= _distinct(name, same, sheet, rejected)
    return rows, rejected


def _utterances(line: int, row: Row, folder: Path, rejected: dict[str, str]) -> list[Listed]:
    """The utterance of a row, or those of its label file. A label that cannot be used goes to `rejected`."""
    if (row.start or row.end or row.labels) and (row.has_depth or row.features):
        raise RecordingError("start, end and labels cannot cut depth, a right view or features")
    if not row.labels:
        return [Listed(line, row, read_span(row.start, row.end))]
    if row.text or row.start or row.end:
        raise RecordingError("its labels give the texts and the times, so leave text, start and end empty")
    found = []
    for number, start, end, text in read_labels(path := existing(folder, row.labels)):
        try:
            found.append(Listed(line, row._replace(text=text), read_span(start, end)))
        except RecordingError as error:
            rejected[f"{path.name}, line {number} (for line {line})"] = str(error)
    return found


def _distinct(clip: str, listed: list[Listed], sheet: Path, rejected: dict[str, str]) -> dict[str, Listed]:
    """The utterances of one clip by their names, so that no two share a frame. The rest go to `rejected`."""
    spans: dict[str, list[Listed]] = defaultdict(list)
    for one in listed:
        start, end = one.span
        spans[clip if one.span == Span() else f"{clip} at {start:.2f}-{end:.2f}".replace("-inf", "-")] += [
            one
        ]
    kept: dict[str, Listed] = {}
    for name, (first, *others) in spans.items():
        if conflict := _conflict([one.row for one in spans[name]]):
            numbers = " and ".join(str(one.line) for one in spans[name])
            rejected[name] = f"lines {numbers} of {sheet.name} give it different {conflict}"
        elif rival := next((other for other, one in kept.items() if collide(one.span, first.span)), None):
            rejected[name] = f"it overlaps {rival} ({sheet.name}, line {first.line})"
        else:
            kept[name] = first
            rejected |= {
                f"{sheet.name}, line {o.line}": f"it repeats line {first.line}, {name}" for o in others
            }
    kept = dict(sorted(kept.items(), key=lambda item: item[1].span))
    margins = [LIP_MARGIN if one.row.labels else 0.0 for one in kept.values()]
    apart = parted([one.span for one in kept.values()], margins)
    return {name: one._replace(span=span) for (name, one), span in zip(kept.items(), apart, strict=True)}


def existing(folder: Path, cell: str) -> Path:
    """The file that a cell names. Its row is rejected if there is none."""
    if not (path := locate(folder, cell)).exists():
        raise RecordingError(missing(cell))
    return path


def without_folders(error: ChavfError | OSError) -> str:
    """The reason to reject a row. It goes into models and reports, which hold no absolute path."""
    if isinstance(error, OSError):
        return f"{Path(error.filename or 'a file').name} cannot be opened ({error.strerror})"
    return str(error)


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


def _conflict(rows: Collection[Row]) -> str | None:
    """What the rows of one clip disagree about, if anything."""
    values: dict[str, set] = {
        "texts or speakers": {(words_of(row.text), row.person) for row in rows},
        "splits": {row.split for row in rows},
        "features": {PureWindowsPath(row.features) for row in rows},
    }
    return next((what for what, different in values.items() if len(different) > 1), None)
