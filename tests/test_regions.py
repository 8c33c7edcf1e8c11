"""Ahmad et al.'s mouth box, transforms, regions and reductions."""

import cv2
import numpy as np
import pytest
import pywt
from scipy.linalg import eigh, subspace_angles

from chavf_lib.corpora.simulator import Take
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import dct_2d, dwt_2d, pixels, region
from chavf_lib.mouth.box import MouthBox, boxed_mouth, first_box
from chavf_lib.reduction import LDA, EnergySelector


def video(seed, shape=(5, 16, 24)):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def test_the_dct_and_its_regions_agree_with_opencv():
    frames = video(0, (3, 80, 80))
    expected = np.array([cv2.dct(frame.astype(float)) for frame in frames])
    np.testing.assert_allclose(dct_2d(frames), expected, atol=0.01)
    np.testing.assert_allclose(region(frames, dct_2d, 3), pixels(expected[:, 40:60, 40:60]), atol=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_dwt_and_its_regions_agree_with_pywavelets(seed):
    frames = video(seed).astype(np.float32)
    low, (down, across, high) = pywt.dwt2(frames, "haar")
    expected = [part for band in (low, high) for a, (_, _, d) in [pywt.dwt2(band, "haar")] for part in (a, d)]
    for number, part in enumerate(expected, 1):
        np.testing.assert_allclose(region(frames, dwt_2d, number), pixels(part), atol=1e-3)
    np.testing.assert_allclose(
        [dwt_2d(frames)[:, 8:, :12], dwt_2d(frames)[:, :8, 12:]], [down, across], atol=1e-3
    )
    assert (frames == video(seed)).all()
    with pytest.raises(ChavfError, match="multiples of 4"):
        dwt_2d(frames[:, :10])


@pytest.mark.parametrize(("count", "shrinkage"), [(400, 0), (400, 0.5), (40, 0.5)])
def test_full_whole_gives_the_same_subspace_for_both_transforms(count, shrinkage):
    rng = np.random.default_rng(count)
    classes = np.arange(count) % 7
    images = (rng.normal(size=(7, 8, 8))[classes] + rng.normal(size=(count, 8, 8))) * rng.uniform(
        1, 9, (8, 8)
    )
    in_pixels = []
    for transform in dct_2d, dwt_2d:
        basis = pixels(transform(np.eye(64).reshape(64, 8, 8)))
        in_pixels.append(basis @ LDA(3, shrinkage).fit(pixels(transform(images)), classes).projection_)
    means = np.array([pixels(images)[classes == c].mean(axis=0) for c in range(7)])[classes]
    within = np.cov((pixels(images) - means).T)
    within = (1 - shrinkage) * within + shrinkage * np.trace(within) / 64 * np.eye(64)
    expected = eigh(np.cov(means.T), within)[1][:, -3:]
    assert max(subspace_angles(found, expected).max() for found in in_pixels) < 1e-3


@pytest.mark.parametrize("basis", [dct_2d, dwt_2d])
def test_the_highest_energies_are_kept(basis):
    frames, labels = video(1, (70, 8, 8)), np.arange(70) % 2
    coefficients = pixels(basis(frames))
    expected = sorted(range(64), key=lambda j: -sum(float(c) ** 2 for c in coefficients[:, j]))[:10]
    for selector, rows in (EnergySelector(10), coefficients), (EnergySelector(10, basis), pixels(frames)):
        np.testing.assert_allclose(selector.fit_transform(rows, labels), coefficients[:, expected], atol=1e-3)
    with pytest.raises(ChavfError, match="square"):
        EnergySelector(10, basis).fit(coefficients[:, :60], labels)


@pytest.mark.parametrize("speaker", range(3))
def test_the_box_of_the_first_face_holds_the_mouth_and_stays(speaker):
    take = Take(speaker, ("oh",))
    shot = take.shot(0)
    frames = [(0.0, np.zeros_like(shot.gray)), (0.04, shot.gray), (0.08, np.roll(shot.gray, 30, axis=1))]
    box = first_box(frames)
    x, y = shot.mouth_centre[:2] / shot.mouth_centre[2] * take.camera.focal + take.camera.centre
    assert (
        abs(x - box.left - box.width / 2) < box.width / 6
        and abs(y - box.top - box.height / 2) < box.height / 4
    )
    crops = boxed_mouth(frames).gray
    assert crops.shape == (3, 80, 80) and (crops[2] == box._replace(left=box.left - 30).cut(shot.gray)).all()


def test_a_box_is_needed_where_there_is_no_face_and_must_fit():
    frames = list(enumerate(video(0, (2, 100, 120))))
    with pytest.raises(RecordingError, match="no face"):
        boxed_mouth(frames)
    assert (boxed_mouth(frames, MouthBox(40, 20, 80, 80)).gray[1] == frames[1][1][20:, 40:]).all()
    with pytest.raises(RecordingError, match="leaves the 120x100 frame"):
        boxed_mouth(frames, MouthBox(41, 20, 80, 80))
