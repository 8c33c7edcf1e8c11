"""Which utterances are tested together."""

from collections.abc import Sequence
from itertools import compress
from operator import not_
from typing import NamedTuple, Self

from chavf_lib.checks import one_of
from chavf_lib.corpora import Corpus, Utterance
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.clips import Clip
from chavf_lib.recognition.validation import deal, held_out, in_order

PROTOCOLS = ("speakers", "repetitions", "utterances", "split")
UTTERANCE_FOLDS = 5


class Fold(NamedTuple):
    """The clips to train on, and those to test."""

    train: list[Clip]
    test: list[Clip]

    @classmethod
    def within(cls, clips: Sequence[Clip], development: Sequence[Clip] = ()) -> Self:
        """Make a fold to choose a setting on. It tests the `development` clips, or a held-out fifth."""
        if development:
            return cls(list(clips), list(development))
        aside = held_out(clips)
        return cls(list(compress(clips, map(not_, aside))), list(compress(clips, aside)))


def default_protocol(corpus: Corpus) -> str:
    """Choose the corpus's own split, or else the first of its protocols that has more than one group."""
    if any(utterance.split for utterance in corpus.utterances):
        return "split"
    usable = (name for name in corpus.entry.protocols if len(set(_groups(corpus.utterances, name))) > 1)
    return next(usable, "utterances")


def assign_folds(utterances: Sequence[Utterance], protocol: str, folds: int | None) -> list[int]:
    """Give the fold of each utterance. A speaker, a repetition or an utterance is never divided.

    With `folds` None, or more than there are groups, each group is a fold.
    """
    groups = _groups(utterances, one_of("protocol", protocol, PROTOCOLS))
    if len(set(groups)) < 2:
        only = f" ({groups[0]}): try --protocol utterances" if protocol == "speakers" else ""
        raise ChavfError(
            f"folds by {protocol} need at least two {protocol}, and this corpus has only one{only}"
        )
    return deal(groups, folds)


def _groups(utterances: Sequence[Utterance], protocol: str) -> list[str]:
    if protocol == "utterances":
        return in_order([utterance.name for utterance in utterances])
    return [str({"speakers": u.speaker, "split": u.split}.get(protocol, u.repetition)) for u in utterances]
