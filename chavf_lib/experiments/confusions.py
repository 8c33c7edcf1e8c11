"""Which phones are read well, what the others are taken for, and the visemes that follow."""

from collections import Counter

import kaldialign
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

from chavf_lib.experiments.result import Result, Trial
from chavf_lib.experiments.scoring import Estimate, accuracy

NOTHING = "-"  # what a deleted phone is read as, and what an inserted one was


def confusions(result: Result) -> Counter[tuple[str, str]]:
    """Count each (reference, hypothesis) pair of words, when the two are aligned by the fewest edits."""
    return Counter(pair for trial in result.trials for pair in _pairs(trial))


def share_correct(result: Result) -> dict[str, Estimate]:
    """Give, for each phone or word, the percentage of its occurrences that were recognised as itself."""
    found: dict[str, list[tuple[int, str]]] = {}
    for trial, group in zip(result.trials, result.groups, strict=True):
        for reference, hypothesis in _pairs(trial):
            found.setdefault(reference, []).append((reference == hypothesis, group))
    found.pop(NOTHING, None)
    return {
        word: accuracy([hit for hit, _ in cases], [1] * len(cases), [0] * len(cases), [g for _, g in cases])
        for word, cases in sorted(found.items())
    }


def visemes(counts: pd.DataFrame, number: int | None = None) -> list[list[str]]:
    """Group the phones that are recognised alike, into a third as many groups as there are phones.

    `counts` has a row for what was said and a column for what was read. Rows are joined by Ward's method on
    the Hellinger distance between them, deletions aside.

    Examples
    --------
    >>> visemes(pd.DataFrame([[5, 0, 4], [0, 9, 0], [4, 1, 4]], list("BFP"), list("BFP")), 2)
    [['F'], ['B', 'P']]
    """
    rows = counts.drop(index=NOTHING, columns=NOTHING, errors="ignore")
    if len(rows) < 2:
        return [list(rows.index)]
    tree = linkage(np.sqrt(rows.div(rows.sum(axis=1).clip(lower=1), axis=0)), "ward")
    numbers, groups = fcluster(tree, number or max(1, len(rows) // 3), "maxclust"), dict[int, list[str]]()
    for leaf in leaves_list(tree):
        groups.setdefault(numbers[leaf], []).append(rows.index[leaf])
    return list(groups.values())


def _pairs(trial: Trial) -> list[tuple[str, str]]:
    return kaldialign.align(list(trial.reference), list(trial.hypothesis), NOTHING)
