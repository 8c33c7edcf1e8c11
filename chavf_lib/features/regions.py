"""A whole mouth in the cosine or the Haar basis, and the four frequency regions of Ahmad et al. (3.3)."""

from collections.abc import Callable

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from chavf_lib.checks import finite_array, whole_number
from chavf_lib.errors import ChavfError

Transform = Callable[[ArrayLike], np.ndarray]


def dct_2d(video: ArrayLike) -> np.ndarray:
    """(T, H, W) float32: the orthonormal DCT-II of each frame, with the lowest frequency at the top left."""
    return scipy.fft.dctn(_frames(video), axes=(1, 2), norm="ortho", overwrite_x=True)


def dwt_2d(video: ArrayLike) -> np.ndarray:
    """(T, H, W) float32: the orthonormal Haar transform of each frame, then of its LL and HH bands.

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
    """(T, H W / 16): block `number`, from 1 to 4, on the diagonal of each frame's transform (Fig. 3)."""
    place, coefficients = whole_number("number", number, 1, 4) - 1, transform(video)
    frames, height, width = coefficients.shape
    return coefficients.reshape(frames, 4, height // 4, 4, width // 4)[:, place, :, place].reshape(frames, -1)


def pixels(video: np.ndarray) -> np.ndarray:
    """(T, H W): the frames as they are. LDA finds the same in them as in any orthonormal transform."""
    return video.reshape(len(video), -1)


def _frames(video: ArrayLike) -> np.ndarray:
    frames = finite_array("video", video, ("frames", "height", "width")).astype(np.float32)
    if frames.shape[1] % 4 or frames.shape[2] % 4:
        raise ChavfError(f"the sides of a frame must be multiples of 4, not {frames.shape[1:]}")
    return frames
