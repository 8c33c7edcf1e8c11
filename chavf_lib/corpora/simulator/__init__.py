"""A small, seeded talking head: one phone track drives a 3-D face and a formant voice."""

from chavf_lib.corpora.prompts import DIGIT_STRINGS, PHRASES
from chavf_lib.corpora.simulator.phones import LEXICON
from chavf_lib.corpora.simulator.scene import RIG
from chavf_lib.corpora.simulator.take import Shot, Take
from chavf_lib.corpora.simulator.track import RATE

__all__ = ["DIGIT_STRINGS", "LEXICON", "PHRASES", "RATE", "RIG", "Shot", "Take"]
