"""AusTalk's digit strings, as rectified stereo video: the corpus of Sui et al."""

import re
from pathlib import Path

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.depth import StereoVideo
from chavf_lib.corpora.sheets import read_sheet
from chavf_lib.corpora.simulator.phones import DIGIT_STRINGS
from chavf_lib.corpora.typed import words_of
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Grammar

DIGITS = sorted({word for words in DIGIT_STRINGS for word in words})
ITEM = r"(\d+_\d+)_(\d+)_5_(\d+)"  # speaker, session, the component with the digits, item
LEFT, RIGHT, SOUND = "-camera-0-left.mp4", "-camera-0-right.mp4", "-ch6-speaker.wav"


def read(request: Request) -> Listing:
    items: dict[str, tuple[re.Match[str], Path]] = {}
    rejected = {}
    for path in files_under(request.root):
        if match := re.fullmatch(f"({ITEM})({LEFT}|{RIGHT})", path.name):
            first = items.setdefault(match[1], (match, path.parent))[1]
            if first != path.parent:
                rejected[path.relative_to(request.root).as_posix()] = f"the same item is in {first}"
    listed = None if request.transcripts is None else _transcripts(Path(request.transcripts))

    utterances = []
    for item, (match, folder) in sorted(items.items()):
        if request.calibration is None:
            raise ChavfError(
                f"{folder / match[0]} comes without a calibration: give --config a file with a line such as "
                "'calibration: {focal: 800}', the rectified focal length in pixels"
            )
        speaker, session, number = match[2], int(match[3]), int(match[4])
        words = dict(enumerate(DIGIT_STRINGS, 1)).get(number) if listed is None else listed.get(item)
        if words is None:
            rejected[item] = (
                "it is not one of Table 2's 12 items" if listed is None else "it has no transcript"
            )
            continue
        left, right, sound = (folder / f"{item}{ending}" for ending in (LEFT, RIGHT, SOUND))
        recording = StereoVideo(
            left, right, sound if sound.exists() else None, request.calibration, request.icp
        )
        utterances.append(Utterance(item, speaker, words, recording, session))
    return Listing(utterances, Grammar.loop(DIGITS), rejected)


def _transcripts(path: Path) -> dict[str, tuple[str, ...]]:
    listed: dict[str, tuple[str, ...]] = {}
    for line, (item, text) in read_sheet(path, ["item", "text"]):
        words = words_of(text)
        if not re.fullmatch(ITEM, item):
            raise ChavfError(f"{path}, line {line}: {item!r} is not an item such as 1_1216_1_5_001")
        if not words or set(words) - set(DIGITS):
            raise ChavfError(f"{path}, line {line}: spell {text!r} with the words {', '.join(DIGITS)}")
        if listed.setdefault(item, words) != words:
            raise ChavfError(f"{path}, line {line}: {item} has another text on an earlier line")
    return listed
