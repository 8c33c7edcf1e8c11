"""Decision trees that say which contexts of a phone share a state (Young, Odell and Woodland 1994)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chavf_lib.hmm.model import SILENCE

LEAST_FRAMES = 100  # the fewest frames that a tied state may have

_CLASSES = {
    "a vowel": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    "a front vowel": "AE EH EY IH IY",
    "a back vowel": "AA AO OW UH UW",
    "a close vowel": "IH IY UH UW",
    "an open vowel": "AA AE AH AO AW AY",
    "a diphthong": "AW AY EY OW OY",
    "rounded": "AO OW OY UH UW W",
    "a glide to the front": "AY EY IY OY Y",
    "a glide to the back": "AW OW UW W",
    "a stop": "B D G K P T",
    "a fricative": "DH F HH S SH TH V Z ZH",
    "a sibilant": "CH JH S SH Z ZH",
    "a nasal": "M N NG",
    "an approximant": "ER L R W Y",
    "voiceless": "CH F HH K P S SH T TH",
    "labial": "B F M P V W",
    "bilabial": "B M P",
    "labiodental": "F V",
    "dental": "DH TH",
    "alveolar": "D L N S T Z",
    "postalveolar": "CH JH R SH ZH",
    "velar": "G K NG",
}


class Leaf(NamedTuple):
    """A tied state: the contexts that it serves on the left and right, and the answers that lead to it."""

    sides: np.ndarray  # (2, contexts) bool
    answers: tuple[str, ...]


def questions(contexts: Sequence[str]) -> dict[str, np.ndarray]:
    """Return the phonetic questions by name, each with a mask of the contexts for which the answer is yes."""
    classes = {name: phones.split() for name, phones in _CLASSES.items()}
    classes |= {"silence" if phone == SILENCE else phone: [phone] for phone in contexts}
    return {name: np.isin(contexts, phones) for name, phones in classes.items()}


def grow(
    asked: dict[str, np.ndarray],
    neighbours: np.ndarray,
    sums: np.ndarray,
    floor: np.ndarray,
    least_gain: float,
) -> Iterator[Leaf]:
    """Grow the tree of one state of one phone, and yield its leaves, which share out all pairs of contexts.

    A node takes the question that most raises the likelihood under one Gaussian for each answer, if it
    gains `least_gain` nats and leaves `LEAST_FRAMES` on both sides. `asked` comes from `questions`, and
    `floor` is the (D,) variance floor. `neighbours` has the (N, 2) left and right contexts that were seen,
    and `sums` the (N, 2 D + 1) sums of 1, x and x squared over the frames of each.
    """
    names, table = list(asked), np.array(list(asked.values()))

    def split(rows: np.ndarray, leaf: Leaf) -> Iterator[Leaf]:
        says_yes = np.vstack([table[:, side] for side in neighbours[rows].T])
        whole, yes = sums[rows].sum(axis=0, keepdims=True), says_yes @ sums[rows]
        gains = likelihood(yes, floor) + likelihood(whole - yes, floor) - likelihood(whole, floor)
        gains[np.minimum(yes, whole - yes)[:, 0] < LEAST_FRAMES] = -np.inf
        # Of questions that split alike, take the first, which is a class before a single phone.
        best = int(gains.round(6).argmax())
        if gains[best] < least_gain:
            yield leaf
            return
        side, question = divmod(best, len(names))
        for answer in True, False:
            sides = leaf.sides.copy()
            sides[side] &= table[question] == answer
            statement = f"{('left', 'right')[side]} is {'' if answer else 'not '}{names[question]}"
            yield from split(rows[says_yes[best] == answer], Leaf(sides, (*leaf.answers, statement)))

    return split(np.arange(len(sums)), Leaf(np.ones((2, table.shape[1]), bool), ()))


def likelihood(sums: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Return the log-likelihood of frames under their own Gaussian, from their sums of 1, x and x squared."""
    means, squares = np.hsplit(sums[:, 1:] / np.maximum(sums[:, :1], 1), 2)
    observed = squares - means**2
    variances = np.maximum(observed, floor)
    return -0.5 * sums[:, 0] * (np.log(2 * np.pi * variances) + observed / variances).sum(axis=1)
