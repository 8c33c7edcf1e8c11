"""MIRACL-VC1's folders with a gray crop of the mouth in place of each colour image, and no depth."""

from chavf_lib.corpora.corpus import Listing, Request, Utterance
from chavf_lib.corpora.miracl import CLASSES, RATE, list_takes
from chavf_lib.corpora.recordings.faces import FaceImages
from chavf_lib.hmm import Grammar


def read(request: Request) -> Listing:
    """List the folders that have colour images and no depth images."""
    takes, rejected = list_takes(request)
    utterances = []
    for take in takes:
        if take.depth:
            rejected[take.name] = "it has depth images, so it belongs to the corpus miracl"
            continue
        recording = FaceImages.numbered(take.colour, RATE, cropped=True)
        utterances.append(Utterance(take.name, take.speaker, take.words, recording, take.repetition))
    return Listing(utterances, Grammar.slots([CLASSES[request.part]]), rejected)
