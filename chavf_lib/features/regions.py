"""A whole mouth in the cosine or the Haar basis, and the four frequency regions of Ahmad et al. (3.3)."""

from collections.abc import Callable

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, whole_number
from chavf_lib.errors import ChavfError

Transform = Callable[[ArrayLike], np.ndarray]


def dct_2d(video: ArrayLike) -> np.ndarray:
    """Compute the whole orthonormal DCT-II of each frame (Ahmad et al. 3.3, lesson 10).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths. H and W must be multiples of 4.

    Returns
    -------
    ndarray of float32, shape (T, H, W)
        The lowest frequency is at the top left.

    Examples
    --------
    >>> dct_2d(np.ones((1, 4, 4)))[0, 0].round(3).tolist()
    [4.0, 0.0, 0.0, 0.0]
    """
    return scipy.fft.dctn(_frames(video), axes=(1, 2), norm="ortho", overwrite_x=True)


def dwt_2d(video: ArrayLike) -> np.ndarray:
    """Compute the Haar transform of each frame, then of its LL and HH bands (Ahmad et al. 3.3, lesson 10).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths. H and W must be multiples of 4.

    Returns
    -------
    ndarray of float32, shape (T, H, W)
        Orthonormal coefficients, with the lowest band at the top left.

    Examples
    --------
    >>> dwt_2d(np.ones((1, 4, 4)))[0].tolist()[0]
    [4.0, 0.0, 0.0, 0.0]
    """
    bands = _frames(video)
    down, across = (side // 2 for side in bands.shape[1:])
    for part in bands, bands[:, :down, :across], bands[:, down:, across:]:
        for axes in (0, 1, 2), (0, 2, 1):
            rows = part.transpose(axes)
            even, odd = rows[:, ::2], rows[:, 1::2]
            rows[:, : even.shape[1]], rows[:, even.shape[1] :] = even + odd, even - odd
        part /= 2
    return bands


def region(video: ArrayLike, transform: Transform, number: int) -> np.ndarray:
    """Take one of four frequency regions from each frame's transform (Ahmad et al. Fig. 3, lesson 10).

    Parameters
    ----------
    video : array_like, shape (T, H, W)
        Gray levels or depths. H and W must be multiples of 4.
    transform : callable
        `dct_2d` or `dwt_2d`.
    number : int
        The block on the diagonal of the transform, from 1 (the lowest frequencies) to 4 (the highest).

    Returns
    -------
    ndarray, shape (T, H * W / 16)

    Examples
    --------
    >>> region(np.ones((1, 4, 4)), dwt_2d, 1).tolist()
    [[4.0]]
    """
    place, coefficients = whole_number("number", number, 1, 4) - 1, transform(video)
    frames, height, width = coefficients.shape
    return coefficients.reshape(frames, 4, height // 4, 4, width // 4)[:, place, :, place].reshape(frames, -1)


def pixels(video: np.ndarray) -> np.ndarray:
    """Flatten each frame into a vector of its pixels (lesson 10).

    LDA finds the same features in these as in any whole orthonormal transform of them.

    Parameters
    ----------
    video : ndarray, shape (T, H, W)

    Returns
    -------
    ndarray, shape (T, H * W)

    Examples
    --------
    >>> pixels(np.zeros((3, 4, 5))).shape
    (3, 20)
    """
    return video.reshape(len(video), -1)


def _frames(video: ArrayLike) -> np.ndarray:
    frames = finite_array("video", video, ("frames", "height", "width")).astype(np.float32)
    if frames.shape[1] % 4 or frames.shape[2] % 4:
        raise ChavfError(f"the sides of a frame must be multiples of 4, not {frames.shape[1:]}")
    return frames
