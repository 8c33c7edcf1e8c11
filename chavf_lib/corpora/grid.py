"""GRID: six-word sentences, spelt by the file's name, in a folder for each speaker."""

import re
from pathlib import Path

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.hmm import Grammar

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
SLOTS = [
    {word[0]: word for word in ["bin", "lay", "place", "set"]},
    {word[0]: word for word in ["blue", "green", "red", "white"]},
    {word[0]: word for word in ["at", "by", "in", "with"]},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", DIGITS, strict=True)),
    {word[0]: word for word in ["again", "now", "please", "soon"]},
]
VIDEO_SUFFIXES = {".mpg", ".mpeg", ".mp4", ".mov", ".avi", ".mkv", ".webm"}
ALIGN_TICKS = 25_000  # a second


def read(request: Request) -> Listing:
    """List videos such as s1/bbaf2n.mpg, with the word times of any `.align` file that fits."""
    files = list(files_under(request.root))
    aligns = {(_speaker(path), path.stem): path for path in files if path.suffix == ".align"}
    found: dict[tuple[str, str], Utterance] = {}
    rejected = {}
    for path in files:
        if path.suffix.lower() not in VIDEO_SUFFIXES:
            continue
        name, key = path.relative_to(request.root).as_posix(), (_speaker(path), path.stem.lower())
        words = tuple(slot.get(code, "") for slot, code in zip(SLOTS, key[1], strict=False))
        if len(key[1]) != len(SLOTS) or not all(words):
            rejected[name] = "its name does not spell a GRID sentence"
        elif key in found:
            rejected[name] = f"it is the same take as {found[key].name}"
        else:
            times = _word_times(aligns[key], words) if key in aligns else None
            found[key] = Utterance(name, key[0], words, FaceVideo(path), word_times=times)
    grammar = Grammar.slots([slot.values() for slot in SLOTS])
    return Listing([found[key] for key in sorted(found)], grammar, rejected)


def _speaker(path: Path) -> str:
    """The nearest folder named like s1 or s1_processed; failing that, the file's own folder."""
    matches = (re.match(r"s\d+(?![a-z\d])", folder.name.lower()) for folder in path.parents)
    return next((match[0] for match in matches if match), path.parent.name)


def _word_times(path: Path, words: tuple[str, ...]) -> tuple[tuple[float, float], ...] | None:
    """Times from an `.align` file, if it has this clip's words: some copies are filed wrongly."""
    lines = re.findall(r"(\d+)\s+(\d+)\s+(\w+)", path.read_text("utf-8", errors="replace"))
    spoken = [line for line in lines if line[2] not in ("sil", "sp")]
    if tuple(word for _, _, word in spoken) != words:
        return None
    return tuple((int(start) / ALIGN_TICKS, int(end) / ALIGN_TICKS) for start, end, _ in spoken)
