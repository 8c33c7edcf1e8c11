"""Your own recordings: clips in a folder, and a `corpus.csv` that says who says what in each."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chavf_lib.corpora import miracl
from chavf_lib.corpora.clip_files import FRAME_RATE, depth_clip, frame_rate, gray_clip, numbered_images
from chavf_lib.corpora.corpus import Listing, Recording, Request, Utterance, files_under
from chavf_lib.corpora.manifest import manifest
from chavf_lib.corpora.recordings.depth import KinectImages, StereoVideo
from chavf_lib.corpora.recordings.dubbed import Dubbed
from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo
from chavf_lib.corpora.recordings.precropped import MouthImages, MouthVideo
from chavf_lib.corpora.sheets import read_sheet
from chavf_lib.corpora.typed import CALIBRATION_KEYS, settings_in, stereo_rig, switch, words_of
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.hmm import Grammar
from chavf_lib.mouth.depth import RgbdRig, StereoRig

SHEET = "corpus.csv"
ALIASES = {"already cropped": "cropped", "fps": "rate", "frame rate": "rate", "right view": "right"}

Words = tuple[str, ...]


class Row(NamedTuple):
    """The cells of a line of the sheet. The first three columns must be there."""

    video: str
    speaker: str
    text: str
    audio: str
    depth: str
    right: str
    calibration: str
    cropped: str
    rate: str

    @property
    def person(self) -> Words:
        """The speaker however typed: Anna and anna must not be split by a fold."""
        return words_of(self.speaker)

    @property
    def has_depth(self) -> bool:
        return bool(self.depth or self.right)


def read(request: Request) -> Listing:
    if (sheet := _find_sheet(request.root)) is None:
        return Listing([], Grammar.loop([]))
    rows, rejected = _rows(sheet)
    depth = any(row.has_depth for row in rows.values())
    spellings: dict[Words, str] = {}
    utterances = []
    for line, row in rows.items():
        name = row.video.replace("\\", "/")
        try:
            if not row.person or not words_of(row.text):
                raise RecordingError(f"its {'text' if row.person else 'speaker'} is empty")
            if depth and not row.has_depth:
                raise RecordingError("it has no depth or right view, while other rows have")
            recording = _recording(row, sheet.parent, request)
        except (ChavfError, OSError) as error:
            rejected[name] = f"{error} ({sheet.name}, line {line})"
            continue
        speaker = spellings.setdefault(row.person, row.speaker)
        utterances.append(Utterance(name, speaker, words_of(row.text), recording))
    if not utterances and not rejected:
        raise ChavfError(f"{sheet} has no rows under its headings")

    texts = [utterance.words for utterance in utterances]
    part = request.part if request.part_chosen else "phrases" if are_phrases(texts) else "words"
    if part == "phrases":
        utterances = _as_phrases(utterances)
    protocols = ["speakers", "repetitions"] if any(u.repetition == 2 for u in utterances) else ["speakers"]
    sounding = any(row.audio or _located(sheet.parent, row.video).is_file() for row in rows.values())
    facts = {
        "streams": ["gray", *["depth"] * depth, *["audio"] * sounding],
        "protocols": [*protocols, "utterances"],
        "crop_width": manifest()["simulated" if depth else "folder"].crop_width,  # with depth, 50 mm
    }
    return Listing(utterances, grammar_of([u.words for u in utterances]), rejected, part, facts)


def are_phrases(texts: Sequence[Words]) -> bool:
    """Whether most texts are said again as a whole, and most words belong to only one text.

    Examples
    --------
    >>> are_phrases(2 * [("thank", "you"), ("see", "you")]), are_phrases(2 * [("one", "two"), ("two", "one")])
    (True, False)
    """
    said = Counter(texts)
    uses = Counter(word for text in said for word in set(text))
    repeated, own = sum(n for n in said.values() if n > 1), sum(n == 1 for n in uses.values())
    return all(len(text) == 1 for text in said) or (2 * repeated > len(texts) and 2 * own > len(uses))


def grammar_of(texts: Sequence[Words]) -> Grammar:
    """Slots if the texts are equally long and no word changes its place; otherwise any words in any order.

    A word's slot thus shows in any training clip that has the word, and only such words are ever read.
    """
    words = {word for text in texts for word in text}
    slots = [sorted(set(column)) for column in zip(*texts, strict=False)]
    fixed = len(set(map(len, texts))) == 1 and sum(map(len, slots)) == len(words)
    return Grammar.slots(slots) if fixed else Grammar.loop(words)


def _as_phrases(utterances: list[Utterance]) -> list[Utterance]:
    """Each text as one word. A speaker's repetitions of it are numbered in the order of the rows."""
    said, phrases = Counter[tuple[str, Words]](), []
    for u in utterances:
        said[u.speaker, u.words] += 1
        phrases.append(replace(u, words=(" ".join(u.words),), repetition=said[u.speaker, u.words]))
    return phrases


def _find_sheet(root: Path) -> Path | None:
    if root.is_file():
        return root
    if (root / SHEET).is_file():
        return root / SHEET
    # Windows hides the ending, so that people type it again.
    found = [path for path in files_under(root) if path.name.lower() in (SHEET, f"{SHEET}.csv")]
    if len(found) > 1:
        raise ChavfError(f"there are both {found[0]} and {found[1]}: give one of them as --root")
    return next(iter(found), None)


def _rows(sheet: Path) -> tuple[dict[int, Row], dict[str, str]]:
    """One row for each clip, by line; and why the other rows are left out."""
    clips: dict[Path, dict[int, Row]] = defaultdict(dict)
    rejected = {}
    for line, cells in read_sheet(sheet, Row._fields[:3], Row._fields[3:], ALIASES):
        if (row := Row(*cells)).video:
            clips[_located(sheet.parent, row.video).resolve()][line] = row
        else:
            rejected[f"{sheet.name}, line {line}"] = "it names no video"
    rows = {}
    for same in clips.values():
        (first, row), *others = same.items()
        if len({(words_of(one.text), one.person) for one in same.values()}) > 1:
            lines = " and ".join(map(str, same))
            rejected[row.video] = f"lines {lines} of {sheet.name} give it different texts or speakers"
            continue
        rows[first] = row
        rejected |= {f"{sheet.name}, line {n}": f"it repeats line {first}, {row.video}" for n, _ in others}
    return rows, rejected


def _recording(row: Row, folder: Path, request: Request) -> Recording:
    def file(cell: str) -> Path:
        if not (path := _located(folder, cell)).exists():
            raise RecordingError(f"there is no file or folder {cell}")
        return path

    video, cropped = file(row.video), switch("cropped", row.cropped or "no")
    rate = frame_rate(row.rate) if row.rate else FRAME_RATE
    pictures: FaceVideo | FaceImages | MouthVideo | MouthImages | KinectImages | StereoVideo
    if not row.has_depth:
        pictures = gray_clip(video, rate, cropped=cropped)
    elif cropped or (row.depth and row.right):
        raise RecordingError("it may have only one of depth, right and cropped")
    elif (rig := _calibration(file(row.calibration)) if row.calibration else request.calibration) is None:
        raise RecordingError("it needs a calibration: a file with a line such as 'focal: 800'")
    elif row.depth:
        rig = rig if isinstance(rig, RgbdRig) else RgbdRig(rig.camera, rig.camera)
        images = numbered_images(video), numbered_images(file(row.depth), depth=True)
        pictures = depth_clip(*images, rate, rig, request.icp)
    elif isinstance(rig, RgbdRig) or video.is_dir() or file(row.right).is_dir():
        raise RecordingError("a stereo pair must be two video files, with a calibration in YAML")
    else:
        pictures = StereoVideo(video, file(row.right), None, rig, request.icp)
    if isinstance(pictures, FaceVideo | KinectImages):
        return Dubbed(pictures, file(row.audio)) if row.audio else pictures
    return replace(pictures, sound=file(row.audio) if row.audio else None if video.is_dir() else video)


def _located(folder: Path, cell: str) -> Path:
    """The file that a cell names, with either kind of slash. macOS stores an accent apart from its letter."""
    name = cell.replace("\\", "/")
    paths = [folder / name, *(folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    return next((path for path in paths if path.exists()), paths[0])


def _calibration(path: Path) -> StereoRig | RgbdRig:
    if path.suffix.lower() == ".txt":
        return miracl.read_calibration(path)
    with settings_in(path, CALIBRATION_KEYS) as typed:
        return stereo_rig(typed)
