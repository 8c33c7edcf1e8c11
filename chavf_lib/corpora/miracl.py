"""MIRACL-VC1: ten words and ten phrases, as Kinect colour and depth images."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from chavf_lib.corpora.clip_files import pair_images
from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.depth import KinectImages
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.hmm import Grammar
from chavf_lib.mouth.depth import Camera, RgbdRig

_CLASSES = {
    "words": "begin, choose, connection, navigation, next, previous, start, stop, hello, web",
    "phrases": "stop navigation, excuse me, i am sorry, thank you, good bye, i love this game, "
    "nice to meet you, you are welcome, how are you, have a good time",
}
CLASSES = {part: names.split(", ") for part, names in _CLASSES.items()}
RATE = 15
SIZE = (640, 480)
TITLE = r"[^\W\d]{2}"  # two letters in a row, which no number has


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
    takes, rejected = list_takes(request)
    utterances, rig_of = [], cache(read_calibration)
    calibrations = [path for path in files_under(request.root) if path.name.lower() == "calib.txt"]
    for name, speaker, words, repetition, colour, depth in takes:
        try:
            paired, notes = pair_images(colour, depth)
        except RecordingError as error:
            rejected[name] = str(error)
            continue
        file = _calibration_for(request.root / name, calibrations, request.root)
        paths = tuple(colour[n] for n in paired), tuple(depth[n] for n in paired)
        recording = KinectImages(*paths, tuple(n / RATE for n in paired), rig_of(file), request.icp, notes)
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


def read_calibration(path: Path) -> RgbdRig:
    """The depth camera's matrix, the colour camera's, a rotation and a translation, each under a title.

    The rotation is left out. With it, the two cameras' silhouettes of a speaker overlap less than without.
    """
    try:
        lines = [line for line in path.read_text("utf-8-sig").splitlines() if not re.search(TITLE, line)]
        values = [float(word) for line in lines for word in line.split()]
        if len(values) != 30:
            raise ValueError(f"it has {len(values)} numbers, not three 3x3 matrices and a translation")
        depth, colour = (Camera(m[0], (m[2], m[5]), SIZE) for m in (values[:9], values[9:18]))
        return RgbdRig(depth, colour, translation=(values[27], values[28], values[29]))
    except UnicodeDecodeError as error:
        raise ChavfError(f"{path} cannot be read: save it as UTF-8") from error
    except ValueError as error:
        raise ChavfError(f"{path} is not a MIRACL-VC1 calibration: {error}") from error
