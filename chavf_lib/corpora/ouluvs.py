"""OuluVS: the ten phrases of Sui et al.'s Table 3, as images of the mouth. It is their phrase corpus."""

import re
from collections import defaultdict
from pathlib import Path

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.prompts import PHRASES
from chavf_lib.corpora.recordings.faces import FaceImages
from chavf_lib.hmm import Grammar

CLASSES = [" ".join(words) for words in PHRASES]
RATE = 25
IMAGE = re.compile(r"(P\d+_\d+_\d+)_(\d+)_ROI_(gray|color)\.bmp", re.IGNORECASE)  # take, frame, kind


def read(request: Request) -> Listing:
    """List images such as P001_02_10_001_ROI_gray.bmp: speaker, repetition, phrase and frame."""
    takes: dict[str, dict[str, dict[int, Path]]] = defaultdict(lambda: {"gray": {}, "color": {}})
    utterances, rejected = [], {}
    for path in files_under(request.root):
        if match := IMAGE.fullmatch(path.name):
            takes[match[1].upper()][match[3].lower()].setdefault(int(match[2]), path)
        elif path.suffix.lower() == ".bmp":
            folder = path.parent.relative_to(request.root).as_posix()
            rejected[folder] = "it has images that are not named like P001_01_01_001_ROI_color.bmp"
    for name, twins in sorted(takes.items()):
        speaker, repetition, phrase = name.split("_")
        if 1 <= int(phrase) <= len(CLASSES):
            recording = FaceImages.numbered(max(twins.values(), key=len), RATE, cropped=True)
            utterances.append(
                Utterance(name, speaker, (CLASSES[int(phrase) - 1],), recording, int(repetition))
            )
        else:
            rejected[name] = "its phrase is not numbered from 01 to 10"
    return Listing(utterances, Grammar.slots([CLASSES]), rejected)
