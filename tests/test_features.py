import inspect

import numpy as np
import pytest
import scipy.fft
from scipy.signal import savgol_filter
from skimage.feature import local_binary_pattern

from chavf_lib.errors import ChavfError
from chavf_lib.features import (
    add_noise,
    dct,
    dynamic_dct,
    from_hmm_rate,
    lbp_top,
    lbp_top_plain,
    mfcc,
    precomputed,
    to_hmm_rate,
    with_deltas,
    zigzag,
)


def histograms(bins, blocks):
    """(3, T, H, W) bins to the layout of lbp_top."""
    _, frames, height, width = bins.shape
    ys, xs = (np.arange(n + 1) * size // n for n, size in zip(blocks, (height, width), strict=True))
    return np.array(
        [
            [
                np.bincount(plane[t, ys[i] : ys[i + 1], xs[j] : xs[j + 1]].ravel(), minlength=59)
                for i, j in np.ndindex(blocks)
                for plane in bins
            ]
            for t in range(frames)
        ]
    ).reshape(frames, -1)


def skimage_bins(video, radius):
    padded = np.pad(video, radius, mode="edge")
    planes = []
    for axis in range(3):
        slices = [local_binary_pattern(s, 8, radius, "nri_uniform") for s in np.moveaxis(padded, axis, 0)]
        planes.append(np.moveaxis(np.array(slices, int), 0, axis)[(slice(radius, -radius),) * 3])
    return np.array(planes)


@pytest.mark.parametrize("radius", [1, 2, 3])
@pytest.mark.parametrize("lbp", [lbp_top, lbp_top_plain])
def test_lbp_top_agrees_with_skimage_where_nothing_ties(lbp, radius):
    # A constant rim as wide as the radius would tie with its own replicas, so compare inner blocks only.
    video = np.random.default_rng(radius).integers(0, 2**20, (9, 12, 15))
    inner = np.s_[3:-3, 1:-1, 1:-1]
    ours = lbp(video, radius, radius, (4, 5)).reshape(9, 4, 5, -1)
    theirs = histograms(skimage_bins(video, radius), (4, 5)).reshape(9, 4, 5, -1)
    np.testing.assert_array_equal(ours[inner], theirs[inner])


@pytest.mark.parametrize(
    ("radius", "time_radius", "levels", "dtype"),
    [
        (3, 3, range(256), np.uint8),
        (3, 3, [0, 1, 254, 255], np.uint8),
        (3, 2, range(3), np.uint8),
        (1, 1, range(2), np.uint8),
        (5, 7, [0, 255], np.uint8),
        (3, 3, [600, 603, 606, 65535], np.uint16),
        (3, 1, [600.1, 603.1], np.float32),
        (2, 3, [0.1, 0.7], np.float64),
    ],
)
def test_lbp_top_is_exact_with_ties_and_at_the_edges(radius, time_radius, levels, dtype):
    video = np.random.default_rng(0).choice(levels, (4, 7, 8)).astype(dtype)
    expected = lbp_top_plain(video, radius, time_radius, (2, 3))
    np.testing.assert_array_equal(lbp_top(video, radius, time_radius, (2, 3)), expected, strict=True)


@pytest.mark.parametrize("seed", range(24))
def test_lbp_top_is_right_at_any_size(seed):
    # The kernel works on 16 frames, 32 rows and 31 columns at a time, in pieces of up to 128 frames.
    rng = np.random.default_rng(seed)
    shape = rng.permutation([rng.choice([1, 2, 5]), rng.choice([16, 17, 32, 33]), rng.choice([64, 70, 131])])
    radii, blocks = rng.choice([1, 2, 3, 3, 3, 4, 7, 32], 2), np.minimum(rng.integers(1, 4, 2), shape[1:])
    video = rng.choice(rng.integers(0, 256, rng.choice([3, 200])), shape).astype("Bd"[seed % 4 == 0])
    expected = lbp_top_plain(video, *radii, blocks)
    np.testing.assert_array_equal(lbp_top(video, *radii, blocks), expected, strict=True)


def test_the_plain_lbp_top_takes_the_same_arguments():
    assert inspect.signature(lbp_top_plain) == inspect.signature(lbp_top)


@pytest.mark.parametrize("lbp", [lbp_top, lbp_top_plain])
def test_lbp_top_keeps_a_tie_between_four_unequal_pixels(lbp):
    # At radius 3 the diagonal weights satisfy -w00 + 3 (w01 + w10) + 9 w11 = 0.
    video = np.zeros((1, 7, 7), np.uint8)
    video[0, 3, 3] = 100
    video[0, 5:, 5:] = [[99, 103], [103, 109]]
    assert lbp(video, blocks=(7, 7)).reshape(7, 7, 3, 59)[3, 3, 0].argmax() == 2  # only the lower right is 1
    video[0, 6, 6] -= 1
    assert lbp(video, blocks=(7, 7)).reshape(7, 7, 3, 59)[3, 3, 0].argmax() == 0


@pytest.mark.parametrize(
    ("side", "blocks", "dtype"),
    [(50, (2, 5), np.uint8), (16, (1, 1), np.uint16), (50, (1, 1), np.uint16), (256, (1, 1), np.uint32)],
)
def test_a_flat_volume_does_not_overflow_its_count(side, blocks, dtype):
    counts = lbp_top(np.full((2, side, side), 77, np.uint8), blocks=blocks)
    assert counts.dtype == dtype
    assert (counts.reshape(2, -1, 59)[..., 57] == side * side // np.prod(blocks)).all()


@pytest.mark.parametrize("shape", [(50, 50), (60, 80), (7, 9), (1, 1), (33, 16), (3, 131)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_dct_agrees_with_scipy(shape, dtype):
    video = np.random.default_rng(0).uniform(0, 255, (5, *shape)).astype(dtype)
    every = shape[0] * ((shape[1] + 1) // 2)
    for count in {1, min(32, every), every}:
        u, v = zigzag(*shape, count).T
        expected = scipy.fft.dctn(video.astype(float), axes=(1, 2), norm="ortho")[:, u, v]
        np.testing.assert_allclose(dct(video, count), expected, rtol=1e-5, atol=2e-3)


def test_zigzag_is_jpegs_scan_without_odd_columns():
    jpeg = [0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20]
    even = [list(divmod(cell, 8)) for cell in jpeg if cell % 2 == 0]
    assert zigzag(8, 8, len(even)).tolist() == even


def test_deltas_are_least_squares_slopes():
    track = np.random.default_rng(0).normal(size=(20, 3))
    slopes = savgol_filter(track, 5, 1, deriv=1, axis=0, mode="nearest")
    second = savgol_filter(slopes, 5, 1, deriv=1, axis=0, mode="nearest")
    np.testing.assert_allclose(with_deltas(track), np.hstack([track, slopes, second]), atol=1e-6)


def test_dynamic_dct_ignores_a_fixed_image():
    rng = np.random.default_rng(0)
    video, fixed = rng.uniform(0, 50, (12, 50, 50)), rng.uniform(0, 200, (50, 50))
    assert dynamic_dct(video).shape == (12, 96)
    np.testing.assert_allclose(dynamic_dct(video + fixed), dynamic_dct(video), atol=5e-3)


@pytest.mark.parametrize("rate", [15, 25, 29.97, 48, 120])
def test_rate_changes_keep_time(rate):
    seconds = np.arange(30) / rate
    fast = to_hmm_rate(seconds[:, None], rate)[:, 0]
    np.testing.assert_allclose(fast, np.minimum(np.arange(len(fast)) / 100, seconds[-1]), atol=1e-6)
    np.testing.assert_allclose(from_hmm_rate(fast, rate, 30), seconds, atol=0.0051)


def test_precomputed_features_pass_unchanged_as_float32():
    values = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_array_equal(precomputed(values), values.astype(np.float32), strict=True)


def test_mfcc_is_repeatable_and_c0_follows_loudness():
    sound = np.r_[np.zeros(8000), 0.3 * np.sin(np.arange(8000) * 0.2)]
    cepstra = mfcc(sound)
    assert cepstra.shape == (100, 13)
    assert cepstra[:45, 0].max() < cepstra[55:, 0].min()
    np.testing.assert_array_equal(cepstra, mfcc(sound))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dct(np.zeros((50, 50))), "frames, height, width"),
        (lambda: dct(np.zeros((0, 50, 50))), "non-empty"),
        (lambda: dct(np.zeros((1, 4, 4)), count=9), "from 1 to 8"),
        (lambda: lbp_top(np.full((2, 9, 9), np.nan)), "NaN"),
        (lambda: lbp_top(np.zeros((2, 9, 9)), radius=1.5), "radius"),
        (lambda: lbp_top(np.zeros((2, 9, 9)), blocks=(2, 10)), "columns"),
        (lambda: lbp_top(np.zeros((2, 9, 9)), blocks=2), "blocks"),
        (lambda: lbp_top_plain(np.zeros((2, 9, 9)), time_radius=0), "time_radius"),
        (lambda: precomputed(np.zeros((2, 9, 9))), "frames, values"),
        (lambda: precomputed([[np.nan]]), "NaN"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ChavfError, match=message):
        call()


@pytest.mark.parametrize("snr", [30, 10, 0, -5])
def test_noise_is_white_seeded_and_at_the_snr_of_the_whole_utterance(snr):
    sound = np.r_[np.zeros(40_000), 0.3 * np.sin(np.arange(40_000))]
    noisy = add_noise(sound, snr, seed=1)
    noise = noisy - sound
    assert 10 * np.log10(np.sum(sound**2) / np.sum(noise**2)) == pytest.approx(snr, abs=0.1)
    assert abs(np.corrcoef(noise[1:], noise[:-1])[0, 1]) < 0.02
    assert (noisy == add_noise(sound, snr, seed=1)).all() and (noisy != add_noise(sound, snr, seed=2)).any()
