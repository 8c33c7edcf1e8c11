"""What the head can say, and how each phone looks and sounds."""

from typing import NamedTuple

_PRONUNCIATIONS = """zero Z IH R OW, oh OW, one W AH N, two T UW, three TH R IY, four F AO R, five F AY V,
    six S IH K S, seven S EH V AH N, eight EY T, nine N AY N, excuse IH K S K Y UW Z, me M IY,
    goodbye G UH D B AY, hello HH AH L OW, how HH AW, are AA R, you Y UW, nice N AY S, to T UW, meet M IY T,
    see S IY, i AY, am AE M, sorry S AA R IY, thank TH AE NG K, have HH AE V, a AH, good G UH D, time T AY M,
    welcome W EH L K AH M"""

LEXICON = {word: tuple(phones) for word, *phones in map(str.split, _PRONUNCIATIONS.split(","))}


class Target(NamedTuple):
    """Where the mouth and the voice aim during a phone."""

    jaw: float  # mm below rest
    opening: float  # mm between the lips; negative presses them together
    rounding: float  # 1 is pursed, negative is spread
    protrusion: float  # mm toward the camera
    teeth: float  # 1 bares the upper teeth
    tongue: float  # 1 puts the tip between the teeth
    dominance: float  # how firmly the six values above hold against the neighbouring phones
    f1: float  # formants, Hz
    f2: float
    f3: float
    hiss_centre: float  # Hz
    voicing: float  # amplitude; 1 is an open vowel
    hiss: float  # amplitude of frication, or of a stop's burst


SILENCE = "sil"
STOPS = frozenset({"B", "D", "G", "K", "T"})
DIPHTHONGS = {"AW": ("AA", "UH"), "AY": ("AA", "IH"), "EY": ("EH", "IY"), "OW": ("AO", "UW")}
TARGETS = {
    SILENCE: Target(0, 0, 0, 0, 0, 0, 0.5, 500, 1500, 2500, 3000, 0, 0),
    "AA": Target(11, 16, 0, 0, 0.5, 0.1, 1, 730, 1100, 2450, 3000, 1, 0),
    "AE": Target(10, 15, -0.3, -1, 0.7, 0.3, 1, 670, 1700, 2400, 3000, 1, 0),
    "AH": Target(7, 11, 0, 0, 0.4, 0.1, 0.8, 620, 1200, 2400, 3000, 0.9, 0),
    "AO": Target(8, 11, 0.6, 3.5, 0.1, 0, 1.2, 560, 860, 2400, 3000, 1, 0),
    "EH": Target(7, 12, -0.25, -1, 0.7, 0.3, 1, 540, 1820, 2480, 3000, 0.9, 0),
    "IH": Target(4, 8, -0.25, -0.5, 0.7, 0.2, 0.9, 400, 1980, 2550, 3000, 0.8, 0),
    "IY": Target(3, 7, -0.5, -1.5, 0.9, 0.2, 1.1, 280, 2280, 3000, 3000, 0.7, 0),
    "UH": Target(4, 6, 0.6, 3.5, 0.1, 0, 1, 440, 1020, 2250, 3000, 0.8, 0),
    "UW": Target(3, 4, 1, 6, 0, 0, 1.6, 310, 880, 2250, 3000, 0.7, 0),
    "W": Target(2, 2, 1, 6, 0, 0, 2.5, 300, 620, 2200, 3000, 0.5, 0),
    "R": Target(3, 6, 0.5, 3, 0.4, 0, 0.9, 340, 1100, 1450, 3000, 0.6, 0),
    "L": Target(6, 9, 0, 0, 0.5, 0.7, 0.6, 340, 1050, 2850, 3000, 0.5, 0),
    "Y": Target(2, 6, 0, 1, 0.6, 0.1, 0.4, 260, 2100, 3000, 3000, 0.5, 0),
    "M": Target(2, -4, 0, 0, 0, 0, 6, 250, 1000, 2200, 3000, 0.3, 0),
    "N": Target(3, 6, 0, 0, 0.6, 0.5, 0.5, 250, 1500, 2600, 3000, 0.3, 0),
    "NG": Target(5, 8, 0, 0, 0.5, 0, 0.3, 250, 2000, 2700, 3000, 0.3, 0),
    "F": Target(2, 1, -0.1, -2, 1, 0, 4, 340, 1100, 2100, 5000, 0, 0.07),
    "V": Target(2, 1, -0.1, -2, 1, 0, 4, 240, 1100, 2100, 5000, 0.2, 0.05),
    "TH": Target(5, 7, 0, 0, 0.8, 1, 1.8, 320, 1300, 2550, 6800, 0, 0.06),
    "S": Target(1, 6, -0.25, 0, 1, 0, 1.2, 320, 1400, 2550, 5800, 0, 0.25),
    "Z": Target(1, 6, -0.2, 0, 1, 0, 1.2, 240, 1400, 2550, 5800, 0.2, 0.16),
    "HH": Target(6, 9, 0, 0, 0.4, 0, 0.2, 550, 1500, 2500, 1400, 0, 0.09),
    "B": Target(2, -4, 0, 0, 0, 0, 6, 200, 900, 2100, 900, 0.08, 0.15),
    "D": Target(2, 6, 0, 0, 0.7, 0.4, 0.5, 200, 1650, 2600, 3800, 0.08, 0.18),
    "T": Target(2, 6, 0, 0, 0.7, 0.4, 0.5, 380, 1650, 2600, 4200, 0, 0.3),
    "G": Target(5, 8, 0, 0, 0.5, 0, 0.3, 200, 1950, 2500, 2000, 0.08, 0.18),
    "K": Target(5, 8, 0, 0, 0.5, 0, 0.3, 320, 1950, 2500, 2100, 0, 0.28),
}
