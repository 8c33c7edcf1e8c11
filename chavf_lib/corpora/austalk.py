"""AusTalk's digit strings, as rectified stereo video: the corpus of Sui et al."""

import re
from collections import defaultdict
from pathlib import Path

from chavf_lib.corpora.calibration import stereo_rig
from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.prompts import DIGIT_STRINGS
from chavf_lib.corpora.recordings.depth import StereoVideo
from chavf_lib.corpora.spreadsheets import read_sheet
from chavf_lib.corpora.text import has_lost_letters, words_of
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Grammar

DIGITS = sorted({word for words in DIGIT_STRINGS for word in words})
# Component 5 has the digit strings. The published tree adds a letter where an item has several good takes.
ITEM = r"(?P<item>\d+_\d+_\d+_5_\d+[A-Z]?)"
LEFT, RIGHT = "-camera-0-left.mp4", "-camera-0-right.mp4"
SOUNDS = "-ch6-speaker.wav", "-ch6-speaker16.wav"
FILE = re.compile(rf"{ITEM}(?P<retakes>(-n)*)(?P<ending>{'|'.join(map(re.escape, [LEFT, RIGHT, *SOUNDS]))})")
# With this focal length, the disparities of Sui et al.'s Table 1 find a face from 0.43 m to 1.45 m away.
RIG = stereo_rig({"focal": "494"})


def read(request: Request) -> Listing:
    """List the last take of each item, since a take was usually repeated because it was bad."""
    items, rejected = _takes(request.root)
    listed = None if request.transcripts is None else _transcripts(Path(request.transcripts))
    utterances = []
    for item, takes in sorted(items.items()):
        if not any(LEFT in files or RIGHT in files for files in takes.values()):
            continue  # the sound is also given out without the video
        files, unlettered = takes[max(takes)], re.sub("[A-Z]$", "", item)
        colour, animal, session, _, number = unlettered.split("_")
        if listed is None:
            words, unknown = (
                dict(enumerate(DIGIT_STRINGS, 1)).get(int(number)),
                "it is not one of Table 2's 12 items",
            )
        else:
            words, unknown = listed.get(item, listed.get(unlettered)), "it has no transcript"
        if words is None:
            rejected[item] = unknown
        elif not (video := files.get(LEFT) or files.get(RIGHT)):
            rejected[item] = "its last take has sound, but no video"
        else:
            stem = item + "-n" * max(takes)
            left, right = (files.get(ending, video.with_name(stem + ending)) for ending in (LEFT, RIGHT))
            sound = next((files[ending] for ending in SOUNDS if ending in files), None)
            recording = StereoVideo(left, right, sound, request.calibration or RIG, request.icp)
            utterances.append(Utterance(item, f"{colour}_{animal}", words, recording, int(session)))
    return Listing(utterances, Grammar.loop(DIGITS), rejected)


def _takes(root: Path) -> tuple[dict[str, dict[int, dict[str, Path]]], dict[str, str]]:
    """The files by item, number of retakes and ending, in whatever folders; and the second copies of any."""
    items: dict[str, dict[int, dict[str, Path]]] = defaultdict(lambda: defaultdict(dict))
    rejected = {}
    for path in files_under(root):
        if match := FILE.fullmatch(path.name):
            first = items[match["item"]][match["retakes"].count("n")].setdefault(match["ending"], path)
            if first != path:
                name, other = (file.relative_to(root).as_posix() for file in (path, first))
                rejected[name] = f"it has the same name as {other}"
    return items, rejected


def _transcripts(path: Path) -> dict[str, tuple[str, ...]]:
    listed: dict[str, tuple[str, ...]] = {}
    for line, (item, text) in read_sheet(path, ["item", "text"]):
        words = words_of(text)
        if not re.fullmatch(ITEM, item):
            raise ChavfError(f"{path}, line {line}: {item!r} is not an item such as 1_1216_1_5_001")
        if not words or set(words) - set(DIGITS) or has_lost_letters(text):
            raise ChavfError(f"{path}, line {line}: spell {text!r} with the words {', '.join(DIGITS)}")
        if listed.setdefault(item, words) != words:
            raise ChavfError(f"{path}, line {line}: {item} has another text on an earlier line")
    return listed
