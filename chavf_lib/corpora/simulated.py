"""The simulator as a corpus: each speaker says the paper's digit strings, or its phrases, once."""

from chavf_lib.corpora.corpus import Listing, Request, Utterance
from chavf_lib.corpora.prompts import DIGIT_STRINGS, PHRASES
from chavf_lib.corpora.simulator import Take
from chavf_lib.hmm import Grammar


def read(request: Request) -> Listing:
    """List a take of each text by each speaker. Nothing is drawn until it is asked for."""
    digits = request.part == "digits"
    utterances = []
    for speaker in range(request.simulated_speakers):
        for item, words in enumerate(DIGIT_STRINGS if digits else PHRASES, 1):
            take, name = Take(speaker, words), f"sim{speaker:03}"
            times = tuple((start, end) for start, end, _ in take.word_times())
            if not digits:  # a phrase is read as one word
                words, times = (" ".join(words),), ((times[0][0], times[-1][1]),)
            utterances.append(Utterance(f"{name}/{item:02}", name, words, take, word_times=times))
    vocabulary = sorted({word for utterance in utterances for word in utterance.words})
    return Listing(utterances, Grammar.loop(vocabulary) if digits else Grammar.slots([vocabulary]))
