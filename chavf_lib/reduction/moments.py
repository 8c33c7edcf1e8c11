"""Class means and the covariance of a tall table, in one pass over it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.linalg.blas import get_blas_funcs

from chavf_lib.reduction.rows import Rows

_RIDGE = 1e-6  # of each column's variance; histogram bins sum to a constant, so their scatter is singular
_ROUNDING = 1e-7  # of a float32 sum of products, relative to the sums of squares
_EXACT = 2**24  # float32 holds every whole number up to this


class Moments(NamedTuple):
    """The first and second moments of (frames, D) rows in C classes."""

    mean: np.ndarray  # (D,)
    between: np.ndarray  # (C, D); between.T @ between is the covariance between classes
    covariance: np.ndarray  # (D, D) its lower triangle, in Fortran order; empty if it was not asked for
    rounding: np.ndarray  # (D,) how far the variances may be off; 0 if they are as good as float64

    @property
    def varies(self) -> np.ndarray:
        return self.covariance.diagonal() > 0

    @property
    def ridge(self) -> np.ndarray:
        """The amount to add to the diagonal of the covariance to make it invertible."""
        return np.where(self.varies, _RIDGE * self.covariance.diagonal(), 1)


def moments_by_precision(rows: Rows, classes: np.ndarray | None) -> Iterator[Moments]:
    """Yield the moments from float32 products, which take half the time, and then from float64 ones."""
    yield moments(rows, classes)
    yield moments(rows, classes, np.float64)


def moments(
    rows: Rows, classes: np.ndarray | None, dtype: type = np.float32, covariance: bool = True
) -> Moments:
    """Compute the moments of rows whose `classes` are numbered from 0, or are None for a single class.

    Products are taken in `dtype`, or in the rows' own type if that is more precise.
    """
    sizes, first, rounded = np.zeros(1 if classes is None else classes.max() + 1, int), 0, False
    for block in rows:
        if not first:
            # Shift each column by a value that it really takes, so counts stay whole and constants become 0.
            sample = np.sort(block[:: len(block) // 64 + 1], axis=0)
            shift = sample[len(sample) // 2].astype(np.result_type(block, dtype))
            size = len(shift) * covariance
            sums, products = np.zeros((len(sizes), len(shift))), np.zeros((size, size), order="F")
            centred, part = np.empty(block.shape, shift.dtype), np.zeros_like(products, shift.dtype)
            syrk = get_blas_funcs("syrk", dtype=shift.dtype)
        count = len(block)
        shifted = np.subtract(block, shift, out=centred[:count])
        labels = np.zeros(count, int) if classes is None else classes[first : first + count]
        sizes += np.bincount(labels, minlength=len(sizes))
        members = np.ones(count, shift.dtype), labels, np.arange(count + 1)
        sums += scipy.sparse.csc_array(members, (len(sizes), count)) @ shifted
        if covariance:
            products += syrk(1, shifted.T, 0, part, lower=True, overwrite_c=True)
            rounded |= block.dtype.kind == "f" or part.diagonal().max() >= _EXACT
        first += count
    offset = sums.sum(axis=0) / first
    products /= first
    rounding = _ROUNDING * products.diagonal() * (rounded and shift.dtype == np.float32)
    if covariance:
        subtract_scatter(products, offset[None])
    between = (sums / sizes[:, None] - offset) * np.sqrt(sizes / first)[:, None]
    return Moments(shift + offset, between, products, rounding)


def subtract_scatter(lower: np.ndarray, rows: np.ndarray) -> None:
    """Subtract `rows.T @ rows`, in place, from a lower triangle in Fortran order."""
    get_blas_funcs("syrk", dtype=float)(-1, rows.T, 1, lower, lower=True, overwrite_c=True)
