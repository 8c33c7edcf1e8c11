"""MIRACL-VC1's folders with a gray crop of the mouth in place of each colour image, and no depth."""

from chavf_lib.corpora.corpus import Listing, Request, Utterance
from chavf_lib.corpora.miracl import CLASSES, RATE, list_takes
from chavf_lib.corpora.recordings.precropped import MouthImages
from chavf_lib.hmm import Grammar


def read(request: Request) -> Listing:
    takes, rejected = list_takes(request)
    utterances = []
    for take in takes:
        if take.depth:
            rejected[take.name] = "it has depth images, so it belongs to the corpus miracl"
            continue
        numbers = sorted(take.colour)
        recording = MouthImages(tuple(take.colour[n] for n in numbers), tuple(n / RATE for n in numbers))
        utterances.append(Utterance(take.name, take.speaker, take.words, recording, take.repetition))
    return Listing(utterances, Grammar.slots([CLASSES[request.part]]), rejected)
