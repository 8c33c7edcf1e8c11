"""Following a face that is moved by known transforms, hidden, or filmed beside another."""

import cv2
import numpy as np
import pytest

from chavf_lib import read_mouth
from chavf_lib.corpora.simulator import RIG, Take
from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth import find_mouth, mouth_centres, track_face

RATE, COUNT = 12, 24
STEPS = np.arange(COUNT)
TAKE = Take(1, ("nine", "four", "two"))


@pytest.fixture(scope="module")
def shots():
    return [TAKE.shot(3 * index, motion=0) for index in STEPS]


@pytest.fixture(scope="module")
def images(shots):
    return [shot.gray for shot in shots]


@pytest.fixture(scope="module")
def lips(shots):
    return RIG.camera.project(shots[0].mouth_centre[None])[0]


@pytest.fixture(scope="module")
def still(images):
    return find_mouth(timed(images))


def timed(images):
    return [(index / RATE, image) for index, image in enumerate(images)]


def moved(images, degrees=0.0, zoom=1.0, x=0.0, y=0.0):
    """The frames, turned and zoomed about their middle and then shifted, and the matrix of each."""
    matrices = [
        cv2.getRotationMatrix2D((320, 240), float(turn), float(scale)) + np.array([[0, 0, dx], [0, 0, dy]])
        for turn, scale, dx, dy, _ in np.broadcast(degrees, zoom, x, y, STEPS)
    ]
    pictures = [
        cv2.warpAffine(image, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        for image, matrix in zip(images, matrices, strict=True)
    ]
    return timed(pictures), np.array(matrices)


def errors(track, truth):
    """How far the mouth is from the truth in each frame, as a share of the face box."""
    return np.linalg.norm(track.in_frame(mouth_centres(track)) - truth, axis=1) * track.zoom / track.size


MOVES = {
    "tilted": {"degrees": 12},
    "tilted far": {"degrees": -32},
    "swaying": {"degrees": 15 * np.sin(STEPS / 3)},
    "leaning in": {"zoom": 1 + STEPS / 40},
    "sitting back": {"zoom": np.interp(STEPS, [4, 10], [1.5, 0.8]), "y": np.interp(STEPS, [4, 10], [40, 0])},
    "shaking": {"x": 12 * np.sin(2 * STEPS), "y": 8 * np.cos(STEPS)},
    "jumping": {"x": np.where(STEPS < 10, -110, 110)},
}


@pytest.mark.parametrize("move", MOVES)
def test_a_moving_head_gives_the_crops_of_a_still_one(move, images, lips, still):
    frames, matrices = moved(images, **MOVES[move])
    assert errors(track_face(frames), matrices @ [*lips, 1]).max() < 0.03
    mouth = find_mouth(frames)
    assert mouth.notes == ()
    pairs = zip(mouth.gray, still.gray, strict=True)
    assert min(np.corrcoef(one.ravel(), other.ravel())[0, 1] for one, other in pairs) > 0.9


def test_speech_does_not_move_the_crop_of_a_still_head(images):
    track = track_face(timed(images))
    assert np.ptp((track.cuts @ track.poses)[:, :2, :2], axis=0).max() < 1e-6
    assert track.in_frame(mouth_centres(track)).std(axis=0).max() < 0.15


def test_a_turning_and_nodding_head_is_followed():
    take = Take(3, TAKE.words)
    shots = [take.shot(index, motion=8) for index in range(0, len(take), 6)]
    track = track_face(timed(shot.gray for shot in shots))
    assert track.seen.all()
    assert errors(track, RIG.camera.project(np.array([shot.mouth_centre for shot in shots]))).max() < 0.05


def test_a_face_is_found_again_where_it_comes_back(images, lips):
    frames, matrices = moved(images, x=np.where(STEPS < 10, -110, 110), degrees=np.where(STEPS < 10, 0, 20))
    frames[8:12] = [(time, 0 * image) for time, image in frames[8:12]]
    track = track_face(frames)
    assert not track.seen[8:12].any() and track.seen[:8].all() and track.seen[15:].all()
    assert errors(track, matrices @ [*lips, 1])[track.seen].max() < 0.03


def test_a_bystander_is_not_taken_for_a_hidden_speaker(images, lips):
    twin = cv2.resize(images[0], None, fx=0.8, fy=0.8)[:, 100:400]
    beside = cv2.copyMakeBorder(twin, 0, 480 - len(twin), 0, 0, cv2.BORDER_REPLICATE)
    hidden = (STEPS >= 8) & (STEPS < 14)
    track = track_face(
        timed(np.hstack([one * ~gone, beside]) for one, gone in zip(images, hidden, strict=True))
    )
    assert np.array_equal(track.seen, ~hidden)
    assert errors(track, lips).max() < 0.03


def test_a_mouth_that_leaves_the_picture_is_noted_or_refused(images, lips):
    def sinking(start):
        return moved(images, y=np.interp(STEPS, [start, start + 5], [440, 490]) - lips[1])[0]

    assert find_mouth(sinking(15)).notes == ("the mouth is outside the picture in 5 frame(s)",)
    with pytest.raises(RecordingError, match="the mouth is outside the picture in 19 of 24 frames"):
        find_mouth(sinking(1))


def test_every_form_of_a_clip_is_read(tmp_path, images, still):
    np.save(tmp_path / "face.npy", images)
    np.save(tmp_path / "mouth.npy", still.gray)
    (tmp_path / "face").mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(tmp_path / "face" / f"{number}.bmp", image)
    for name in "face.npy", "face", "mouth.npy":
        mouth = read_mouth(tmp_path / name, cropped=name == "mouth.npy", rate=RATE)
        assert np.array_equal(mouth.gray, still.gray) and mouth.rate == RATE


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cropped": True, "rate": 30}, "given as 30, but it has 12 frames a second"),
        ({"cropped": True, "width": 0.3}, "cannot be given for a clip that is cropped"),
        ({"width": 2}, "at most 0.9"),
    ],
)
def test_a_setting_that_cannot_be_obeyed_is_refused(tmp_path, still, settings, message):
    write_video(tmp_path / "mouth.mp4", still.gray, rate=RATE)
    with pytest.raises(ChavfError, match=message):
        read_mouth(tmp_path / "mouth.mp4", **settings)
