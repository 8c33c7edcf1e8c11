"""OuluVS2: the ten phrases of Sui et al.'s Table 3, three times each, as frontal mouth video."""

import re

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.ouluvs import CLASSES
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.hmm import Grammar

NUMBERS = range(31, 61)  # digit strings come before, and sentences after


def read(request: Request) -> Listing:
    """List files such as s1_v1_u31.mp4: speaker, view and utterance."""
    utterances, rejected = [], {}
    for path in files_under(request.root):
        name = path.relative_to(request.root).as_posix()
        match = re.fullmatch(r"(s\d+)_v(\d)_u(\d+)\.mp4", path.name.lower())
        if match and match[2] == "1" and int(match[3]) in NUMBERS:
            # Nothing in the name tells a video of the mouth from one of the whole face.
            if not any(folder.name.lower().startswith("cropped_mouth") for folder in path.parents):
                rejected[name] = "it is not under cropped_mouth_mp4_phrase, so it may show a whole face"
                continue
            label, repetition = divmod(NUMBERS.index(int(match[3])), 3)
            recording = FaceVideo(path, cropped=True)
            utterances.append(Utterance(name, match[1], (CLASSES[label],), recording, repetition + 1))
    return Listing(utterances, Grammar.slots([CLASSES]), rejected)
