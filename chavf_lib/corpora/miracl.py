"""MIRACL-VC1: ten words and ten phrases, as Kinect colour and depth images."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Grammar
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.depth import Camera, RgbdFiles, RgbdRig, align_mouth

_CLASSES = {
    "words": "begin, choose, connection, navigation, next, previous, start, stop, hello, web",
    "phrases": "stop navigation, excuse me, i am sorry, thank you, good bye, i love this game, "
    "nice to meet you, you are welcome, how are you, have a good time",
}
CLASSES = {part: names.split(", ") for part, names in _CLASSES.items()}
RATE = 15
SIZE = (640, 480)
MOST_UNPAIRED = 0.25  # share of an utterance's frames


@dataclass(frozen=True)
class KinectImages:
    """Colour and depth images in pairs, with their frame numbers."""

    colour: tuple[Path, ...]
    depth: tuple[Path, ...]
    numbers: tuple[int, ...]
    rig: RgbdRig
    icp: bool
    notes: tuple[str, ...]

    @property
    def camera(self) -> Camera:
        return self.rig.colour

    def frames(self) -> RgbdFiles:
        return RgbdFiles(self.colour, self.depth, [number / RATE for number in self.numbers], self.rig)

    def mouth(self) -> Mouth:
        mouth = align_mouth(self.frames(), self.camera, icp=self.icp)
        return replace(mouth, notes=self.notes + mouth.notes)

    def audio(self) -> None:
        return None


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
    calibrations = [path for path in files_under(request.root) if path.name == "calib.txt"]
    for name, speaker, words, repetition, colour, depth in takes:
        paired, unpaired = sorted(colour.keys() & depth.keys()), sorted(colour.keys() ^ depth.keys())
        notes = tuple(
            f"{len(colour)} colour and {len(depth)} depth images: {(colour | depth)[n].name} has no partner"
            for n in unpaired[:1]
        )
        if len(unpaired) > MOST_UNPAIRED * len(colour | depth):
            rejected[name] = notes[0]
            continue
        # The nearest calibration above the recording; or the only one, wherever it was unpacked.
        above = [parent / "calib.txt" for parent in (request.root / name).parents]
        file = next((path for path in above if path.is_file()), None) or _only(calibrations, request.root)
        paths = tuple(colour[n] for n in paired), tuple(depth[n] for n in paired)
        recording = KinectImages(*paths, tuple(paired), rig_of(file), request.icp, notes)
        utterances.append(Utterance(name, speaker, words, recording, repetition))
    return Listing(utterances, Grammar.slots([CLASSES[request.part]]), rejected)


def _only(calibrations: list[Path], root: Path) -> Path:
    if len(calibrations) != 1:
        raise ChavfError(
            f"{root / 'calib.txt'} is missing: without that calibration, depth cannot be laid on colour"
        )
    return calibrations[0]


def read_calibration(path: Path) -> RgbdRig:
    """The depth camera's matrix, the colour camera's, a rotation and a translation, each under a title.

    The rotation is left out. With it, the two cameras' silhouettes of a speaker overlap less than without.
    """
    lines = [
        line
        for line in path.read_text("utf-8-sig", "replace").splitlines()
        if not re.search("[a-z]{2}", line)
    ]
    try:
        values = [float(word) for line in lines for word in line.split()]
        if len(values) != 30:
            raise ValueError(f"it has {len(values)} numbers, not three 3x3 matrices and a translation")
        depth, colour = (Camera(m[0], (m[2], m[5]), SIZE) for m in (values[:9], values[9:18]))
        return RgbdRig(depth, colour, translation=(values[27], values[28], values[29]))
    except ValueError as error:
        raise ChavfError(f"{path} is not a MIRACL-VC1 calibration: {error}") from error
