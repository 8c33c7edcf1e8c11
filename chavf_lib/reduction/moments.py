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
    """Of (frames, D) rows in C classes."""

    mean: np.ndarray  # (D,)
    spread: np.ndarray  # (C, D) a root of the covariance between classes
    covariance: np.ndarray  # (D, D) its lower triangle, in Fortran order; empty if it was not asked for
    rounding: np.ndarray  # (D,) how far the variances may be off; 0 if they are as good as float64

    @property
    def varies(self) -> np.ndarray:
        return self.covariance.diagonal() > 0

    @property
    def ridge(self) -> np.ndarray:
        """What the diagonal of the covariance needs to make it invertible."""
        return np.where(self.varies, _RIDGE * self.covariance.diagonal(), 1)


def quick_then_careful(rows: Rows, classes: np.ndarray) -> Iterator[Moments]:
    """The moments from float32 products, which take half the time; then, if asked again, from float64."""
    yield moments(rows, classes)
    yield moments(rows, classes, np.float64)


def moments(rows: Rows, classes: np.ndarray, least: type = np.float32, covariance: bool = True) -> Moments:
    """Multiply in the type `least`, or in the rows' own if that is finer. Counts are multiplied exactly."""
    sizes, first, rounded = np.bincount(classes), 0, False
    for block in rows:
        if not first:
            # A value that each column really takes: counts stay whole, and a constant column becomes 0.
            sample = np.sort(block[:: len(block) // 64 + 1], axis=0)
            shift = sample[len(sample) // 2].astype(np.result_type(block, least))
            size = len(shift) * covariance
            sums, products = np.zeros((len(sizes), len(shift))), np.zeros((size, size), order="F")
            centred, part = np.empty(block.shape, shift.dtype), np.zeros_like(products, shift.dtype)
            syrk = get_blas_funcs("syrk", dtype=shift.dtype)
        count = len(block)
        near = np.subtract(block, shift, out=centred[:count])
        members = np.ones(count, shift.dtype), classes[first : first + count], np.arange(count + 1)
        sums += scipy.sparse.csc_array(members, (len(sizes), count)) @ near
        if covariance:
            products += syrk(1, near.T, 0, part, lower=True, overwrite_c=True)
            rounded |= block.dtype.kind == "f" or part.diagonal().max() >= _EXACT
        first += count
    offset = sums.sum(axis=0) / first
    products /= first
    rounding = _ROUNDING * products.diagonal() * (rounded and shift.dtype == np.float32)
    if covariance:
        take_scatter(products, offset[None])
    spread = (sums / sizes[:, None] - offset) * np.sqrt(sizes / first)[:, None]
    return Moments(shift + offset, spread, products, rounding)


def take_scatter(lower: np.ndarray, rows: np.ndarray) -> None:
    """Take `rows.T @ rows` from a lower triangle in Fortran order, without a copy of it."""
    get_blas_funcs("syrk", dtype=float)(-1, rows.T, 1, lower, lower=True, overwrite_c=True)
