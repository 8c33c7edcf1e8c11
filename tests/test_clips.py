"""Clips as folders of images and as arrays, and the resampling of a mouth."""

import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from chavf_lib.errors import RecordingError
from chavf_lib.mouth import Mouth, open_frames, resize_mouth

GRAY = np.random.default_rng(0).integers(256, size=(6, 20, 30), dtype=np.uint8)


def images(path, rate=25):
    return np.array([image for _, image in open_frames(path, rate)])


def refused(path, message, rate=25):
    with pytest.raises(RecordingError, match=message) as caught:
        resize_mouth(open_frames(path, rate))
    assert str(path.parent) not in str(caught.value)


@pytest.mark.parametrize(
    "array",
    [
        GRAY,
        GRAY[..., None],
        np.asfortranarray(GRAY),
        GRAY.astype(">i4"),
        GRAY.astype(np.float32),
        GRAY / 255,
        (GRAY / 255).astype(np.float16),
        np.stack([GRAY] * 3, axis=-1) / 255,
        np.stack([GRAY] * 3 + [0 * GRAY], axis=-1),
    ],
    ids=["uint8", "one colour", "by columns", "big-endian", "to 255", "to 1", "half", "RGB", "RGBA"],
)
def test_an_array_reads_the_same_however_it_is_stored(array, tmp_path):
    np.save(tmp_path / "a.npy", array)
    frames = open_frames(tmp_path / "a.npy", 10)
    assert [seconds for seconds, _ in frames] == pytest.approx(np.arange(6) / 10)
    assert all(image.dtype == np.uint8 for _, image in frames)
    assert np.array_equal([image for _, image in frames], GRAY)


def test_colours_are_in_the_order_rgb(tmp_path):
    np.save(tmp_path / "a.npy", colour := np.stack([GRAY, GRAY[::-1], 0 * GRAY], axis=-1))
    expected = [np.array(Image.fromarray(image).convert("L"), int) for image in colour]
    assert np.abs(images(tmp_path / "a.npy") - expected).max() <= 1


@pytest.mark.parametrize("keys", [["anything"], ["data", "label"], ["video", "data"], ["frames", "fps"]])
def test_the_clip_is_found_among_the_arrays_of_a_file(keys, tmp_path):
    np.savez_compressed(tmp_path / "a.npz", **dict.fromkeys(keys[1:], 3), **{keys[0]: GRAY})
    assert np.array_equal(images(tmp_path / "a.npz"), GRAY)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (GRAY[0], r"shape \(20, 30\)"),
        (np.stack([GRAY[0]] * 3, axis=-1), "but a clip is"),
        (np.stack([GRAY] * 3, axis=1), "but a clip is"),
        (GRAY[:1], "only one frame"),
        (GRAY[:0], "no frames"),
        (GRAY / 127.5 - 1, "run from -1 to 1"),
        (GRAY / 200, "run from 0 to 1.275"),
        (GRAY.astype(np.uint16) * 257, "run from 0 to 65535"),
        (np.where(GRAY > 9, GRAY, np.nan), "NaN"),
        (GRAY > 9, "real numbers, not bool"),
        (GRAY.astype(object), "pickled"),
    ],
)
@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_an_array_that_is_no_clip(array, message, name, save, tmp_path):
    save(tmp_path / name, array)
    refused(tmp_path / name, message)


def test_several_arrays_of_unknown_names(tmp_path):
    np.savez(tmp_path / "a.npz", left=GRAY, right=GRAY)
    refused(tmp_path / "a.npz", "'left', 'right'.*name one 'video'")


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez_compressed)])
@pytest.mark.parametrize("kept", [0, 40, 2000, None])
def test_a_damaged_or_missing_array(name, save, kept, tmp_path):
    if kept is not None:
        save(tmp_path / name, GRAY)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    refused(tmp_path / name, "cannot be read as a NumPy file")


@pytest.mark.parametrize(
    ("shape", "message"),
    [((1600, 50, 50), "limit of 60 s"), ((2, 5000, 5000), "pixels"), ((1000, 2000, 2000), "limit of 1 GiB")],
)
def test_limits_are_checked_in_the_header(shape, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("data.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    refused(tmp_path / "a.npz", message)


def test_a_matlab_file_keeps_the_rate_of_avletters(tmp_path):
    video = np.resize(GRAY, (3, 60, 80))
    savemat(tmp_path / "a.mat", {"vid": np.column_stack([image.ravel(order="F") for image in video])})
    assert [seconds for seconds, _ in open_frames(tmp_path / "a.mat", 10)] == [0, 0.04, 0.08]
    assert np.array_equal(images(tmp_path / "a.mat"), video)


@pytest.mark.parametrize(
    ("name", "reader", "error"),
    [
        ("a.npy", "numpy.lib.format.read_array", MemoryError()),
        ("a.mat", "chavf_lib.mouth.arrays.loadmat", MemoryError()),
        (".", "cv2.imdecode", cv2.error("error: (-4:Insufficient memory) Failed to allocate 600 bytes")),
    ],
)
def test_a_lack_of_memory_is_no_fault_of_the_clip(name, reader, error, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise error

    np.save(tmp_path / "a.npy", GRAY)
    savemat(tmp_path / "a.mat", {"vid": np.zeros((4800, 2))})
    cv2.imwrite(tmp_path / "1.png", GRAY[0])
    monkeypatch.setattr(reader, fail)
    with pytest.raises(MemoryError):
        images(tmp_path / name)


@pytest.mark.parametrize(
    ("names", "ticks"),
    [
        (["1.jpg", "2.jpg", "3.JPG", "10.jpg"], [0, 1, 2, 9]),
        (["take2_5_cam1.png", "take2_10_cam1.png", "take2_15_cam1.png"], [0, 1, 2]),
        (["009", "010"], [0, 1]),
    ],
)
def test_images_are_ordered_by_their_numbers(names, ticks, tmp_path):
    for name in "._1.jpg", ".DS_Store", "cover.jpg", "depth_1.png", "take1.txt":
        (tmp_path / name).touch()
    for name, image in zip(names, GRAY, strict=False):
        Image.fromarray(image).save(tmp_path / name, "PNG")
    assert [seconds for seconds, _ in open_frames(tmp_path, 10)] == pytest.approx(np.divide(ticks, 10))
    assert np.array_equal(images(tmp_path), GRAY[: len(names)])


@pytest.mark.parametrize("suffix", ["bmp", "pgm", "tiff", "webp"])
def test_other_kinds_of_image(suffix, tmp_path):
    for number, image in enumerate(GRAY):
        cv2.imwrite(tmp_path / f"{number}.{suffix}", image)
    assert np.array_equal(images(tmp_path), GRAY)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "no numbered images"),
        (["1.jpg", "2.jpg"], "1.jpg cannot be read as an image"),
        (["1.jpg", "01.png"], "same frame number"),
        (["1.jpg", "2.jpg", "9000.jpg"], "limit of 60 s"),
    ],
)
def test_images_that_make_no_clip(names, message, tmp_path):
    for name in names:
        (tmp_path / name).touch()
    refused(tmp_path, message)


@pytest.mark.parametrize("size", ["4097 4096", "30000 30000"])
def test_an_image_over_the_limit_is_refused_by_its_header(size, tmp_path):
    (tmp_path / "1.pgm").write_text(f"P5 {size} 255\n")
    refused(tmp_path, r"1\.pgm is larger than the limit")


def test_features_are_resampled_with_the_crops():
    times = np.array([0, 0.1, 0.3])
    features = np.column_stack([times, 1 - 2 * times])
    mouth = Mouth(np.zeros((3, 0, 0), np.uint8), times, features=features).at_rate(20)
    assert mouth.gray.shape == (7, 0, 0)
    assert mouth.features == pytest.approx(np.column_stack([mouth.times, 1 - 2 * mouth.times]))


@pytest.mark.parametrize(("dtype", "middle"), [(np.uint8, 2), (np.float32, 1.5), (np.float64, 1.5)])
def test_resampled_crops_keep_their_type(dtype, middle):
    gray = Mouth(np.array([[[0]], [[3]]], dtype), np.array([0, 1.0])).at_rate(2).gray
    assert gray.dtype == dtype and gray.ravel().tolist() == [0, middle, 3]
