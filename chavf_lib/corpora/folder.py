"""Your own recordings: clips in a folder, and a `corpus.csv` that says who says what in each."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from chavf_lib.corpora.calibration import read_calibration
from chavf_lib.corpora.clip_list import LOST_LETTERS, Row, existing, locate, read_rows, without_folders
from chavf_lib.corpora.corpus import SHEETS, Listing, Recording, Request, Utterance, files_under
from chavf_lib.corpora.manifest import manifest
from chavf_lib.corpora.recordings.depth import KinectImages, StereoVideo
from chavf_lib.corpora.recordings.excerpt import Excerpt
from chavf_lib.corpora.recordings.faces import FaceImages, FaceVideo
from chavf_lib.corpora.recordings.precomputed import Precomputed, Video
from chavf_lib.corpora.settings import switch
from chavf_lib.corpora.text import words_of
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.hmm import Grammar
from chavf_lib.hmm.transcripts import are_phrases, grammar_of
from chavf_lib.mouth.arrays import feature_shape
from chavf_lib.mouth.clips import FRAME_RATE, frame_rate, is_array
from chavf_lib.mouth.depth import RgbdRig, StereoRig
from chavf_lib.mouth.images import numbered_images
from chavf_lib.mouth.takes import Span

SHEET = SHEETS[0]


def read(request: Request) -> Listing:
    """List the clips of the sheet under the root. A row that cannot be used is rejected with its line."""
    if not (sheets := _find_sheets(request.root)):
        return Listing([], Grammar.loop([]))
    sheet, folder = sheets[0], sheets[0].parent
    rows, rejected = read_rows(sheet)
    rejected |= {other.name: f"only {sheet.name} is read, unless --root names this" for other in sheets[1:]}
    depth = any(row.has_depth for _, row, _ in rows.values())
    features = any(row.features for _, row, _ in rows.values())

    spellings: dict[tuple[str, ...], str] = {}
    utterances, widths, reasons = [], {}, {}
    whole = cache(lambda row: _recording(row, folder, request))  # so that a take's folder is listed once
    for name, (_, row, span) in rows.items():
        try:
            _check_cells(row, depth, features)
            recording: Recording = whole(row._replace(text="", start="", end=""))
            if span != Span() and isinstance(recording, FaceVideo | FaceImages):
                recording = Excerpt(recording, span)
            if isinstance(recording, Precomputed):
                widths[name] = feature_shape(recording.path)[1]
        except (ChavfError, OSError) as error:
            reasons[name] = without_folders(error)
            continue
        speaker = spellings.setdefault(row.person, row.speaker)
        utterances.append(Utterance(name, speaker, words_of(row.text), recording, split=row.split or None))
    reasons |= _odd_widths(widths)
    rejected |= {name: f"{reason} ({sheet.name}, line {rows[name][0]})" for name, reason in reasons.items()}
    utterances = [utterance for utterance in utterances if utterance.name not in reasons]

    texts = [utterance.words for utterance in utterances]
    part = request.part if request.part_chosen else "phrases" if are_phrases(texts) else "words"
    if part == "phrases":
        utterances = _as_phrases(utterances)
    used = [rows[utterance.name][1] for utterance in utterances]
    streams = {
        "gray": all(row.video for row in used),
        "depth": depth,
        "audio": any(row.audio or _is_video_file(locate(folder, row.video)) for row in used),
        "features": features,
    }
    protocols = {
        "split": any(row.split for row in used),
        "speakers": True,
        "repetitions": any(utterance.repetition == 2 for utterance in utterances),
        "utterances": True,
    }
    facts = {
        "streams": [stream for stream, present in streams.items() if present],
        "protocols": [protocol for protocol, possible in protocols.items() if possible],
        "crop_width": manifest()["miracl" if depth else "folder"].crop_width,  # with depth, 50 mm
    }
    return Listing(utterances, grammar_of([u.words for u in utterances]), rejected, part, facts)


def _find_sheets(root: Path) -> list[Path]:
    """The sheet to read, if there is one, and then any workbook that it may have been saved from."""
    if root.is_file():
        return [root]
    if beside := [root / name for name in SHEETS if (root / name).is_file()]:
        return beside
    # Windows hides the ending, so that people type it again.
    names = [spelling for name in SHEETS for spelling in (name, name + Path(name).suffix)]
    found = sorted((path for path in files_under(root) if path.name.lower() in names), key=_is_workbook)
    if rivals := [path for path in found[1:] if _is_workbook(path) == _is_workbook(found[0])]:
        raise ChavfError(f"there are both {found[0]} and {rivals[0]}: give one of them as --root")
    return found


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _is_video_file(path: Path) -> bool:
    return path.is_file() and not is_array(path)


def _check_cells(row: Row, depth: bool, features: bool) -> None:
    """Reject a row that lacks what every row needs, or the depth or features that other rows have."""
    for column, cell in ("speaker", row.speaker), ("text", row.text):
        if not words_of(cell):
            raise RecordingError(f"its {column} is empty" + (f" but for '?'. {LOST_LETTERS}" * ("?" in cell)))
    if depth and not row.has_depth:
        raise RecordingError("it has no depth or right view, while other rows have")
    if features and not row.features:
        raise RecordingError("it has no features, while other rows have")
    if row.has_depth and not row.video:
        raise RecordingError("it has depth or a right view, but no video")


def _recording(row: Row, folder: Path, request: Request) -> Video | Precomputed:
    rate = frame_rate(row.rate) if row.rate else None
    sound = existing(folder, row.audio) if row.audio else None
    if not row.features:
        return _video(row, folder, request, rate, sound)
    features = existing(folder, row.features)
    if not row.video:
        return Precomputed(features, None, rate, sound)
    timed = _is_video_file(locate(folder, row.video))  # so the rate is that of the features alone
    return Precomputed(features, _video(row, folder, request, None if timed else rate, sound), rate)


def _video(row: Row, folder: Path, request: Request, rate: float | None, sound: Path | None) -> Video:
    video = existing(folder, row.video)
    cropped = switch("cropped", row.cropped) if row.cropped else is_array(video)
    if not row.has_depth and not video.is_dir():
        return FaceVideo(video, cropped, sound, rate)
    if not row.has_depth:
        images = numbered_images(video)
        return FaceImages.numbered(images, rate or FRAME_RATE, step=None, cropped=cropped, sound=sound)
    if is_array(video):
        raise RecordingError("an array cannot have depth or a right view")
    if cropped or (row.depth and row.right):
        raise RecordingError("it may have only one of depth, right and cropped")
    rig = _calibration(existing(folder, row.calibration)) if row.calibration else request.calibration
    if rig is None:
        raise RecordingError("it needs a calibration: a file with a line such as 'focal: 494'")
    if row.depth:
        rig = rig if isinstance(rig, RgbdRig) else RgbdRig(rig.camera, rig.camera)
        colour, depth = numbered_images(video), numbered_images(existing(folder, row.depth), depth=True)
        paired = KinectImages.paired(colour, depth, rate or FRAME_RATE, rig, request.icp, step=None)
        return replace(paired, sound=sound)
    right = existing(folder, row.right)
    if isinstance(rig, RgbdRig) or not (_is_video_file(video) and _is_video_file(right)):
        raise RecordingError("a stereo pair must be two video files, with a calibration in YAML")
    return StereoVideo(video, right, sound or video, rig, request.icp, rate)


def _calibration(path: Path) -> StereoRig | RgbdRig:
    try:
        return read_calibration(path)
    except ChavfError as error:
        raise RecordingError(str(error).replace(str(path), path.name)) from error


def _odd_widths(widths: dict[str, int]) -> dict[str, str]:
    """The reason to reject each clip whose features have another number of values than most have."""
    counts = Counter(widths.values())
    usual = max(counts, key=counts.__getitem__, default=0)
    return {
        name: f"its features have {width} values a frame, while those of {counts[usual]} row(s) have {usual}"
        for name, width in widths.items()
        if width != usual
    }


def _as_phrases(utterances: list[Utterance]) -> list[Utterance]:
    """Each text as one word. A speaker's repetitions of it are numbered in the order of the rows."""
    counts, phrases = Counter[tuple[str, tuple[str, ...]]](), []
    for u in utterances:
        counts[u.speaker, u.words] += 1
        phrases.append(replace(u, words=(" ".join(u.words),), repetition=counts[u.speaker, u.words]))
    return phrases
