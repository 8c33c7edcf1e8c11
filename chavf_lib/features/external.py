"""Features that were computed outside this library."""

import numpy as np
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array


def precomputed(values: ArrayLike) -> np.ndarray:
    """Pass on features that were computed elsewhere, such as lip landmarks or a neural network's outputs.

    A branch with this feature reads the `features` column of corpus.csv in place of the mouth crops.

    Parameters
    ----------
    values : array_like, shape (T, D)
        One feature vector for each frame.

    Returns
    -------
    ndarray of float32, shape (T, D)

    Examples
    --------
    >>> precomputed([[1, 2], [3, 4]]).tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    return finite_array("precomputed features", values, ("frames", "values")).astype(np.float32)
