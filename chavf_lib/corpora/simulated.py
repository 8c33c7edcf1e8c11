"""The simulator as a corpus: each speaker says the paper's digit strings, or its phrases, once."""

from chavf_lib.corpora.corpus import Listing, Request, Utterance
from chavf_lib.corpora.simulator import DIGIT_STRINGS, PHRASES, Take
from chavf_lib.hmm import Grammar


def read(request: Request) -> Listing:
    if request.part == "digits":
        prompts, grammar = DIGIT_STRINGS, Grammar.loop(word for words in DIGIT_STRINGS for word in words)
    else:
        prompts, grammar = PHRASES, Grammar.sentences(PHRASES)
    utterances = []
    for speaker in range(request.simulated_speakers):
        for item, words in enumerate(prompts, 1):
            take, name = Take(speaker, words), f"sim{speaker:03}"
            times = tuple((start, end) for start, end, _ in take.word_times())
            utterances.append(Utterance(f"{name}/{item:02}", name, words, take, word_times=times))
    return Listing(utterances, grammar)
