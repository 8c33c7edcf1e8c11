"""Which utterances are tested together."""

from collections.abc import Sequence

import numpy as np

from chavf_lib.checks import one_of
from chavf_lib.corpora import Corpus, Utterance
from chavf_lib.errors import ChavfError

PROTOCOLS = ("speakers", "repetitions", "utterances")
UTTERANCE_FOLDS = 5
HELD_OUT = 5  # one training speaker in so many is held out to choose a setting
SEED = 0


def default_protocol(corpus: Corpus) -> str:
    """The manifest's first protocol that has more than one group here."""
    return next(
        (p for p in corpus.entry.protocols if len(set(_groups(corpus.utterances, p))) > 1), "utterances"
    )


def assign_folds(utterances: Sequence[Utterance], protocol: str, folds: int | None) -> list[int]:
    """The fold of each utterance. A speaker, a repetition or an utterance is never divided between folds.

    With `folds` None, or more than there are groups, each group is a fold.
    """
    groups = _groups(utterances, one_of("protocol", protocol, PROTOCOLS))
    distinct = sorted(set(groups))
    if len(distinct) < 2:
        only = f" ({distinct[0]}): try --protocol utterances" if protocol == "speakers" else ""
        raise ChavfError(
            f"folds by {protocol} need at least two {protocol}, and this corpus has only one{only}"
        )
    order = np.random.default_rng(SEED).permutation(len(distinct))
    fold_of = {
        group: int(place) % (folds or len(distinct)) for group, place in zip(distinct, order, strict=True)
    }
    return [fold_of[group] for group in groups]


def independent_groups(utterances: Sequence[Utterance], count: int) -> list[int]:
    """Folds by speakers, or by utterances if there is only one speaker."""
    protocol = "speakers" if len({u.speaker for u in utterances}) > 1 else "utterances"
    return assign_folds(utterances, protocol, count)


def held_out(utterances: Sequence[Utterance]) -> list[bool]:
    """Which training utterances are set aside, to choose a setting on."""
    return [group == 0 for group in independent_groups(utterances, HELD_OUT)]


def _groups(utterances: Sequence[Utterance], protocol: str) -> list[str]:
    if protocol == "utterances":
        first: dict[str, int] = {}  # copies of an utterance have its name
        return [f"{first.setdefault(u.name, index):09}" for index, u in enumerate(utterances)]
    return [u.speaker if protocol == "speakers" else str(u.repetition) for u in utterances]
