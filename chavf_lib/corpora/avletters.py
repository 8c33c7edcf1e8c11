"""AVLetters: the letters A to Z, three times each, as mouth images in MATLAB files."""

import re
from string import ascii_lowercase

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.hmm import Grammar


def read(request: Request) -> Listing:
    """List files such as A1_Anya-lips.mat: letter, repetition and speaker."""
    utterances, rejected = [], {}
    for path in files_under(request.root):
        name = path.relative_to(request.root).as_posix()
        if match := re.fullmatch(r"([a-z])(\d+)_(\w+)-lips\.mat", path.name, re.IGNORECASE):
            words, recording = (match[1].lower(),), FaceVideo(path, cropped=True)
            utterances.append(Utterance(name, match[3].capitalize(), words, recording, int(match[2])))
        elif path.suffix.lower() == ".mat":
            rejected[name] = "it is not named like A1_Anya-lips.mat"
    return Listing(utterances, Grammar.slots([list(ascii_lowercase)]), rejected)
