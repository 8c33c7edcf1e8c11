"""Mutual information from histograms, and the greedy searches that use it (Sui et al. Eqs 2-7).

Let S be the sum of n log n over the counts n of a histogram of N samples. The histogram's entropy is
log N - S / N, so I(a; b) = (S_ab - S_a - S_b + N log N) / N. The kernels here compute such sums.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from chavf_lib.reduction.rows import Rows

CRITERIA = ("mmi", "mrmr", "cmi", "cmim", "cmim-capped")
_MRMR, _CMI = map(CRITERIA.index, ("mrmr", "cmi"))
_SELECTED = -1
MAX_BINS = 256
_BATCH = 4  # tables filled in one pass, so that increments of one cell do not wait on each other


class Binned(NamedTuple):
    """Binned features, with the samples sorted by class and empty bins left out of the numbering."""

    codes: np.ndarray  # (features, samples) uint8 bin numbers
    levels: np.ndarray  # (features,) the number of occupied bins
    class_starts: np.ndarray  # (classes + 1,) each class's first sample
    s_feature: np.ndarray  # (features,) S of each feature
    s_with_class: np.ndarray  # (features,) S of each feature jointly with the class
    n_log_n: np.ndarray  # (samples + 1,) n log2 n for each count n


def bin_features(rows: Rows, classes: np.ndarray, bins: int) -> Binned:
    """Put each column into equal-width bins over its own range. Classes are numbered from 0."""
    ends = np.array([(block.min(axis=0), block.max(axis=0)) for block in rows], float)
    low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    codes, first = np.empty((len(low), len(classes)), np.uint8), 0
    for block in rows:
        _quantise(block, low, np.where(high > low, high - low, 1), bins, codes, first)
        first += len(block)
    n = np.arange(len(classes) + 1)
    data = Binned(
        codes,
        np.empty(len(codes), np.int64),
        np.r_[0, np.bincount(classes).cumsum()],
        np.empty(len(codes)),
        np.empty(len(codes)),
        n * np.log2(np.maximum(n, 1)),
    )
    _sort_and_count(data, np.argsort(classes, kind="stable").astype(np.uint32))
    return data


def class_information(data: Binned) -> np.ndarray:
    """Return the relevance of each feature, which is I(feature; class) in bits (Eq. 3)."""
    classes = data.n_log_n[np.diff(data.class_starts)].sum()
    bits = (data.s_with_class - data.s_feature - classes + data.n_log_n[-1]) / data.codes.shape[1]
    return np.where(data.levels > 1, np.maximum(bits, 0), 0.0)


def greedy_order(data: Binned, relevance: np.ndarray, criterion: str, k: int) -> np.ndarray:
    """Return the first `k` features by one of `CRITERIA`. Of equal scores, the lowest index wins."""
    if criterion == "mmi":
        return np.argsort(-relevance, kind="stable")[:k]
    order, penalty = np.empty(k, np.int64), np.full(len(data.codes), -np.inf if criterion == "cmim" else 0.0)
    seen, tables = np.zeros(len(penalty), np.int64), np.zeros((_BATCH, MAX_BINS * MAX_BINS + 16), np.uint32)
    _search(data, relevance, CRITERIA.index(criterion), order, penalty, seen, tables)
    return order


@njit(cache=True, nogil=True, error_model="numpy")
def _quantise(
    features: np.ndarray, low: np.ndarray, span: np.ndarray, bins: int, codes: np.ndarray, start: int
) -> None:
    """Write the bin numbers of (samples, size) features, transposed, into `codes` from column `start` on."""
    samples, size = features.shape
    tile = np.empty((64, size), np.uint8)  # transposing a tile at a time stays within the cache
    for first in range(0, samples, len(tile)):
        rows = min(len(tile), samples - first)
        for i in range(rows):
            row = features[first + i]
            for j in range(size):
                tile[i, j] = np.minimum(np.int32((row[j] - low[j]) * bins / span[j]), bins - 1)
        for j in range(size):
            for i in range(rows):
                codes[j, np.uint64(start + first + i)] = tile[i, j]


@njit(cache=True, nogil=True)
def _sort_and_count(data: Binned, order: np.ndarray) -> None:
    """Put the samples in `order`, renumber the bins, and fill in `levels`, `s_feature` and `s_with_class`."""
    table, codes = np.zeros(MAX_BINS, np.uint32), np.empty(len(order), np.uint8)
    total, renumbered = np.zeros(MAX_BINS, np.uint32), np.zeros(MAX_BINS, np.uint8)
    for j in range(len(data.codes)):
        column, s_with_class = data.codes[j], 0.0
        for i in range(len(order)):
            codes[i] = column[order[i]]
        for c in range(len(data.class_starts) - 1):
            for code in codes[data.class_starts[c] : data.class_starts[c + 1]]:
                table[code] += 1
            for code in range(MAX_BINS):
                total[code] += table[code]
            s_with_class += _sum_and_clear(table, data.n_log_n)
        levels = 0
        for code in range(MAX_BINS):
            renumbered[code] = levels
            levels += total[code] > 0
        for i in range(len(codes)):
            column[i] = renumbered[codes[i]]
        data.levels[j], data.s_feature[j], data.s_with_class[j] = (
            levels,
            _sum_and_clear(total, data.n_log_n),
            s_with_class,
        )


@register_jitable(fastmath={"reassoc"})
def _sum_and_clear(table: np.ndarray, n_log_n: np.ndarray) -> float:
    """Return the sum S of a histogram, and reset its counts to 0."""
    total = 0.0
    for cell in range(len(table)):
        total += n_log_n[table[cell]]
        table[cell] = 0
    return total


@register_jitable
def _redundancy(data: Binned, j: int, others: np.ndarray, tables: np.ndarray, bits: np.ndarray) -> None:
    """Write I(feature j; other) into `bits`, for up to `_BATCH` other features (Eq. 5)."""
    last, codes, stride = len(others) - 1, data.codes[j], np.uint64(data.levels[j])
    a, b = data.codes[others[0]], data.codes[others[min(1, last)]]
    c, d = data.codes[others[min(2, last)]], data.codes[others[min(3, last)]]
    with_a, with_b, with_c, with_d = tables[0], tables[1], tables[2], tables[3]
    for i in range(len(codes)):
        code = np.uint64(codes[i])
        with_a[a[i] * stride + code] += 1
        with_b[b[i] * stride + code] += 1
        with_c[c[i] * stride + code] += 1
        with_d[d[i] * stride + code] += 1
    for slot in range(_BATCH):
        other = others[min(slot, last)]
        joint = _sum_and_clear(tables[slot, : data.levels[j] * data.levels[other]], data.n_log_n)
        bits[slot] = max(
            (joint - data.s_feature[j] - data.s_feature[other] + data.n_log_n[-1]) / len(codes), 0.0
        )


@njit(cache=True, nogil=True)
def redundancy_within_classes(data: Binned, j: int, other: int, table: np.ndarray) -> float:
    """Return I(feature j; other | class) in bits (Eq. 7). `table` is room for a histogram, all zeros."""
    total, stride = 0.0, np.uint64(data.levels[j])
    for c in range(len(data.class_starts) - 1):
        start, end = data.class_starts[c], data.class_starts[c + 1]
        a, b = data.codes[other, start:end], data.codes[j, start:end]
        for i in range(len(a)):
            table[a[i] * stride + b[i]] += 1
        cells = data.levels[j] * data.levels[other]
        if cells < 2 * len(a):
            total += _sum_and_clear(table[:cells], data.n_log_n)
        else:  # a small class leaves most cells empty: visit only its own
            for i in range(len(a)):
                cell = a[i] * stride + b[i]
                total += data.n_log_n[table[cell]]
                table[cell] = 0
        total += data.n_log_n[len(a)]
    return max((total - data.s_with_class[j] - data.s_with_class[other]) / data.codes.shape[1], 0.0)


@njit(cache=True, nogil=True)
def _search(
    data: Binned,
    relevance: np.ndarray,
    criterion: int,
    order: np.ndarray,
    penalty: np.ndarray,
    seen: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Fill `order` by greedy selection. The caller makes the arrays, which compiles more quickly.

    The penalty of feature j covers only the first `seen[j]` selected features. Covering more can only raise
    it, so it gives an upper bound on the score, and it is brought up to date only while that bound could win.
    The result is that of the full search.
    """
    bits = np.empty(_BATCH)
    for step in range(len(order)):
        weight = 1 / max(step, 1) if criterion == _MRMR else 1.0
        while True:
            best, bound, runner_up = step, -np.inf, -np.inf
            for j in range(len(seen)):
                if seen[j] != _SELECTED:
                    score = relevance[j] - weight * penalty[j] if step else relevance[j]
                    if score > bound:
                        best, bound, runner_up = j, score, bound
                    elif score > runner_up:
                        runner_up = score
            if seen[best] == step:
                break
            while seen[best] < step and relevance[best] - weight * penalty[best] >= runner_up:
                others = order[seen[best] : min(seen[best] + _BATCH, step)]
                if criterion != _CMI:
                    _redundancy(data, best, others, tables, bits)
                for slot in range(len(others)):
                    if criterion == _MRMR:
                        penalty[best] += bits[slot]
                    else:
                        within = redundancy_within_classes(data, best, others[slot], tables[0])
                        penalty[best] = max(
                            penalty[best], within if criterion == _CMI else bits[slot] - within
                        )
                seen[best] += len(others)
        order[step], seen[best] = best, _SELECTED
