"""MIRACL-VC1: ten words and ten phrases, as Kinect colour and depth images."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from chavf_lib.corpora.calibration import read_kinect_calibration
from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.depth import KinectImages
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.hmm import Grammar

_CLASSES = {
    "words": "begin, choose, connection, navigation, next, previous, start, stop, hello, web",
    "phrases": "stop navigation, excuse me, i am sorry, thank you, good bye, i love this game, "
    "nice to meet you, you are welcome, how are you, have a good time",
}
CLASSES = {part: names.split(", ") for part, names in _CLASSES.items()}
RATE = 15


class TakeFolder(NamedTuple):
    """The folder of one utterance, with its images by frame number."""

    name: str
    speaker: str
    words: tuple[str]
    repetition: int
    colour: dict[int, Path]
    depth: dict[int, Path]


def list_takes(request: Request) -> tuple[list[TakeFolder], dict[str, str]]:
    """The folders of the requested part, and the reason for each that is left out."""
    folders: dict[Path, dict[str, dict[int, Path]]] = defaultdict(lambda: {"color": {}, "depth": {}})
    for path in files_under(request.root):
        match = re.fullmatch(r"(color|depth)_(\d+)\.(jpe?g|png)", path.name.lower())
        if match and path.parts[-4:-3] == (request.part,):
            folders[path.parent][match[1]][int(match[2])] = path
    takes, rejected, classes = [], {}, CLASSES[request.part]
    for folder, images in folders.items():
        name = folder.relative_to(request.root).as_posix()
        speaker, _, label, repetition = folder.parts[-4:]
        if label.isdecimal() and 1 <= int(label) <= len(classes) and repetition.isdecimal():
            words = (classes[int(label) - 1],)
            takes.append(TakeFolder(name, speaker, words, int(repetition), images["color"], images["depth"]))
        else:
            rejected[name] = "its folders are not named as a class from 01 to 10, then a repetition"
    return takes, rejected


def read(request: Request) -> Listing:
    """List folders such as F01/phrases/02/03: speaker, part, class and repetition."""
    takes, rejected = list_takes(request)
    utterances, rig_of = [], cache(read_kinect_calibration)
    calibrations = [path for path in files_under(request.root) if path.name.lower() == "calib.txt"]
    for name, speaker, words, repetition, colour, depth in takes:
        if not depth:
            rejected[name] = f"it has {len(colour)} colour and 0 depth images"
            continue
        rig = rig_of(_calibration_for(request.root / name, calibrations, request.root))
        try:
            recording = KinectImages.paired(colour, depth, RATE, rig, request.icp)
        except RecordingError as error:
            rejected[name] = str(error)
            continue
        utterances.append(Utterance(name, speaker, words, recording, repetition))
    return Listing(utterances, Grammar.slots([CLASSES[request.part]]), rejected)


def _calibration_for(folder: Path, inside: list[Path], root: Path) -> Path:
    """Of those `inside` the root, the nearest above the folder or the only one; else one above the root."""
    if above := [path for path in inside if path.parent in folder.parents]:
        return max(above, key=lambda path: len(path.parts))
    if len(inside) > 1:
        raise ChavfError(f"{inside[0]} and {inside[1]} may differ: move the right calibration to {root}")
    for path in [*inside, *(parent / "calib.txt" for parent in root.parents[:2])]:
        if path.is_file():
            return path
    raise ChavfError(
        f"{root / 'calib.txt'} is missing: without that calibration, depth cannot be laid on colour"
    )
