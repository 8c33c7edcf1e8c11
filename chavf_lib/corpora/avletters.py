"""AVLetters: the letters A to Z, three times each, as mouth images in MATLAB files."""

import re
from string import ascii_lowercase

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.precropped import MouthMatrix
from chavf_lib.hmm import Grammar

RATE = 25
SIZE = (80, 60)


def read(request: Request) -> Listing:
    utterances, rejected = [], {}
    for path in files_under(request.root):
        name = path.relative_to(request.root).as_posix()
        if match := re.fullmatch(r"([a-z])(\d+)_(\w+)-lips\.mat", path.name, re.IGNORECASE):
            words, recording = (match[1].lower(),), MouthMatrix(path, SIZE, RATE)
            utterances.append(Utterance(name, match[3].capitalize(), words, recording, int(match[2])))
        elif path.suffix.lower() == ".mat":
            rejected[name] = "it is not named like A1_Anya-lips.mat"
    return Listing(utterances, Grammar.slots([list(ascii_lowercase)]), rejected)
