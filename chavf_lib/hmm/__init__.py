"""Word and phone HMMs: training, alignment and decoding."""

from chavf_lib.hmm.decoding import Alignment, Segment, TooShortError, align, decode
from chavf_lib.hmm.grammar import Grammar
from chavf_lib.hmm.lexicon import Lexicon
from chavf_lib.hmm.model import PAUSE, SILENCE, HmmSet, word_units
from chavf_lib.hmm.start import Labelling, label_states, speech_span
from chavf_lib.hmm.streams import Streams
from chavf_lib.hmm.training import Training, from_labels, reestimate, split, train
from chavf_lib.hmm.triphones import Triphones

__all__ = [
    "PAUSE",
    "SILENCE",
    "Alignment",
    "Grammar",
    "HmmSet",
    "Labelling",
    "Lexicon",
    "Segment",
    "Streams",
    "TooShortError",
    "Training",
    "Triphones",
    "align",
    "decode",
    "from_labels",
    "label_states",
    "reestimate",
    "speech_span",
    "split",
    "train",
    "word_units",
]
