"""Whole recordings, from arrays and from files, against the simulator's truth and on real Kinect frames."""

from functools import partial

import cv2
import numpy as np
import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.simulator import RATE, RIG, Take
from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth.depth import (
    RgbdFiles,
    RgbdRig,
    StereoFiles,
    align_face,
    align_mouth,
    open3d_fit,
    stereo_depth,
)

TAKE = Take(20, ("nine", "four"))
INDICES = range(0, len(TAKE), 6)
CAMERA = RIG.camera


@pytest.fixture(scope="module")
def shots():
    return [TAKE.shot(index, motion=4) for index in INDICES]


@pytest.fixture(scope="module")
def rights():
    return [TAKE.shot(index, view="right", motion=4).gray for index in INDICES]


@pytest.fixture(scope="module")
def aligned(shots):
    return align_face(frames_of(shots), CAMERA)


def frames_of(shots, depths=None):
    """The shots as frames, with the depth of some replaced."""
    return [(5 + 6 * i / RATE, shot.gray, (depths or {}).get(i, shot.depth)) for i, shot in enumerate(shots)]


def errors(found, shots):
    truth = np.array([shot.mouth_centre for shot in shots])
    return np.linalg.norm(found.follow(truth[found.reference]) - truth, axis=1)


def test_mouth_centre_is_followed_within_a_millimetre(aligned, shots):
    assert errors(aligned, shots).max() < 1
    assert np.linalg.norm(aligned.centre - shots[0].mouth_centre) < 7
    mouth = aligned.mouth
    assert mouth.gray.shape == mouth.depth.shape == (len(shots), 50, 50)
    assert (mouth.gray.dtype, mouth.depth.dtype) == (np.uint8, np.float32)
    assert np.abs(mouth.depth - np.linalg.norm(shots[0].mouth_centre)).max() < 40
    assert (mouth.times[0], mouth.notes) == (0, ())


def test_no_worse_than_open3d(aligned, shots):
    pytest.importorskip("open3d", exc_type=ImportError)
    theirs = align_face(frames_of(shots), CAMERA, fit=open3d_fit)
    assert errors(aligned, shots).mean() < errors(theirs, shots).mean() + 0.05


def test_icp_takes_the_head_motion_out_of_the_crops(aligned, shots):
    still = align_mouth(frames_of([TAKE.shot(index, motion=0) for index in INDICES]), CAMERA, icp=False)
    fixed = align_face(frames_of(shots), CAMERA, icp=False)
    assert (fixed.poses == np.eye(4)).all()
    for kind in "gray", "depth":
        target = getattr(still, kind).astype(float)
        with_icp, without = (np.abs(getattr(one.mouth, kind) - target).mean() for one in (aligned, fixed))
        assert with_icp < 0.6 * without


def test_stereo_is_matched_once_a_frame_round_the_face(shots, rights):
    boxes = []

    def depth(index, box):
        boxes.append(box)
        return stereo_depth(shots[index].gray, rights[index], RIG, box=box)

    found = align_face(frames_of(shots, {i: partial(depth, i) for i in range(len(shots))}), CAMERA)
    assert len(boxes) == len(shots)
    assert max(box.width * box.height for box in boxes) < 640 * 480 / 4
    assert errors(found, shots).mean() < 1


def test_a_jump_of_the_head_is_followed(shots):
    moved = [(time, *(np.roll(image, 30, axis=1) for image in images)) for time, *images in frames_of(shots)]
    found = align_face(frames_of(shots)[:5] + moved[5:], CAMERA)
    assert not found.bridged.any()
    shift = found.follow(shots[0].mouth_centre)[5] - shots[5].mouth_centre
    assert shift == pytest.approx([30 * shots[5].mouth_centre[2] / CAMERA.focal, 0, 0], abs=2)


def test_a_few_bad_frames_are_bridged(shots):
    wall = np.full_like(shots[0].depth, shots[5].mouth_centre[2])
    found = align_face(frames_of(shots, {0: 0 * wall, 5: wall}), CAMERA)
    assert found.reference == 1
    assert np.flatnonzero(found.bridged).tolist() == [0, 5]
    assert errors(found, shots)[~found.bridged].max() < 1
    assert np.array_equal(found.mouth.depth[0], found.mouth.depth[1])
    assert np.array_equal(found.poses[5], found.poses[4])
    no_depth, no_fit = found.mouth.notes
    assert "no depth in 1 of" in no_depth
    assert "could not be aligned in 1 of" in no_fit and "frame 6" in no_fit


def test_a_blank_picture_is_bridged(shots):
    frames = frames_of(shots)
    frames[-1] = frames[-1][0], 0 * shots[-1].gray, shots[-1].depth
    mouth = align_mouth(frames, CAMERA)
    assert np.array_equal(mouth.gray[-1], mouth.gray[-2])
    assert "blank in 1 of" in mouth.notes[0]


def test_many_failed_fits_reject_the_recording(shots):
    walls = {i: np.full_like(shots[i].depth, shots[i].mouth_centre[2]) for i in range(3, 9)}
    with pytest.raises(RecordingError, match=r"could not be aligned in 6 of .* first in frame 4"):
        align_mouth(frames_of(shots, walls), CAMERA)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (iter, "not an iterator"),
        (lambda frames: [], "no frames"),
        (lambda frames: frames[::-1], "frame 2 is not later"),
        (lambda frames: [(t, gray / 255, depth) for t, gray, depth in frames], "must be uint8"),
        (lambda frames: [(t, gray, depth[::2]) for t, gray, depth in frames], "depth of frame 1 is 640x240"),
        (lambda frames: [(t, gray, depth / 1000) for t, gray, depth in frames], "millimetres"),
        (lambda frames: [(t, gray, depth * 4) for t, gray, depth in frames], "calibration or the unit"),
    ],
)
def test_bad_frames_are_explained(shots, spoil, message):
    with pytest.raises(ChavfError, match=message):
        align_mouth(spoil(frames_of(shots[:3])), CAMERA)


def save(path, image):
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path


@pytest.fixture
def rgbd(tmp_path, shots):
    colour = [save(tmp_path / f"côlor_{i}.png", shots[i].gray) for i in range(3)]
    depth = [save(tmp_path / f"depth_{i}.png", np.rint(shots[i].depth).astype(np.uint16)) for i in range(3)]
    return RgbdFiles(colour, depth, [0, 0.1, 0.2], RgbdRig(CAMERA, CAMERA))


def test_rgbd_files(rgbd, shots):
    assert errors(align_face(rgbd, rgbd.camera), shots[:3]).max() < 1
    with pytest.raises(RecordingError, match=r"3 colour images, 2 depth images .* depth_1\.png"):
        RgbdFiles(rgbd.colour, rgbd.depth[:2], rgbd.times, rgbd.rig)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (partial(save, image=np.ones((480, 640), np.uint8)), "is 8-bit"),
        (partial(save, image=np.ones((480, 640, 3), np.uint8)), "is colourised"),
        (
            partial(save, image=np.ones((240, 320), np.uint16)),
            "is 320x240, but the calibration is for 640x480",
        ),
        (partial(save, image=np.zeros((480, 640), np.uint16)), "the face has no depth"),
        (lambda path: path.write_bytes(b""), "cannot be read as an image"),
        (lambda path: path.write_text("not a picture"), "cannot be read as an image"),
        (lambda path: path.unlink(), "cannot be read"),
    ],
)
def test_bad_depth_files_are_named(rgbd, spoil, message):
    spoil(rgbd.depth[1])
    with pytest.raises(RecordingError, match=message) as caught:
        align_mouth(rgbd, rgbd.camera)
    assert "depth_1.png" in str(caught.value) and "\n" not in str(caught.value)


def film(path, images):
    write_video(path, images, rate=8)
    return path


def test_stereo_files(tmp_path, shots, rights):
    left = film(tmp_path / "léft.mkv", [shot.gray for shot in shots[:4]])
    right = film(tmp_path / "right.mkv", rights[:4])
    assert errors(align_face(StereoFiles(left, right, RIG), CAMERA), shots[:4]).mean() < 1
    for pair, message in [
        ((left, film(tmp_path / "short.mkv", rights[:2])), "short.mkv has 2 frames, but léft.mkv has 4"),
        ((left, film(tmp_path / "small.mkv", [rights[0][:240]])), "small.mkv: it is 640x240"),
        ((left, tmp_path / "absent.mkv"), "absent.mkv: it cannot be read"),
        ((right, left), "the face has no depth in 4 of 4 frames, first in right.mkv and léft.mkv"),
    ]:
        with pytest.raises(RecordingError, match=message):
            align_mouth(StereoFiles(*pair, RIG), CAMERA)


@pytest.fixture(params=[0, 73])
def kinect(request, real_root):
    return load_corpus("miracl", real_root("miracl")).utterances[request.param].recording.frames()


def test_real_lips_are_centred(kinect):
    mouth = align_mouth(kinect, kinect.camera)
    assert mouth.notes == ()
    assert abs(mouth.gray[:, 10:40, 10:40].mean(axis=(0, 2)).argmin() - 14.5) < 6
    assert np.ptp(mouth.depth) < 60


def test_real_fits_agree_with_open3d_within_a_depth_step(kinect):
    pytest.importorskip("open3d", exc_type=ImportError)
    ours, theirs = align_face(kinect, kinect.camera), align_face(kinect, kinect.camera, fit=open3d_fit)
    assert np.linalg.norm(ours.follow(ours.centre) - theirs.follow(ours.centre), axis=1).max() < 3
