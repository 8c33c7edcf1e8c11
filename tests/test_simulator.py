import hashlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.fft import dctn
from scipy.spatial.transform import Rotation
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GroupKFold, cross_val_score

from chavf_lib.corpora.simulator import DIGIT_STRINGS, LEXICON, PHRASES, RATE, RIG, Take
from chavf_lib.corpora.simulator.sensor import fill_holes
from chavf_lib.errors import ChavfError

WORDS = DIGIT_STRINGS[1]


def mouth_pixel(take, frame):
    x, y, z = frame.mouth_centre
    return np.rint(take.camera.centre + take.camera.focal * np.array([x, y]) / z).astype(int)


def test_says_every_string_and_phrase():
    assert (len(DIGIT_STRINGS), len(PHRASES)) == (12, 10)
    assert (WORDS, PHRASES[4]) == (("nine", "four", "two", "oh"), ("nice", "to", "meet", "you"))
    for speaker, words in enumerate(DIGIT_STRINGS + PHRASES):
        take = Take(speaker, words)
        starts, ends, spoken = zip(*take.word_times(), strict=True)
        assert spoken == words
        assert [phone for *_, phone in take.phone_times()] == [p for word in words for p in LEXICON[word]]
        assert min(np.subtract(ends, starts)) > 0.3
        assert starts[0] >= 0.3 and len(take) / RATE - ends[-1] > 0.28
        mouth = take.mouth()
        assert mouth.gray.shape == mouth.depth.shape == (len(take), 50, 50)
        assert (mouth.gray.dtype, mouth.depth.dtype, mouth.rate) == (np.uint8, np.float32, RATE)
        assert mouth.depth.min() > 550 and mouth.depth.max() < 850


def test_a_pickled_take_is_the_same_in_another_process():
    take = Take(2, WORDS, repetition=1, seed=5)
    frame, voice, mouth = take.shot(9), take.audio(), take.mouth()
    digest = hashlib.sha256(b"".join([mouth.depth.tobytes(), voice.tobytes(), frame.gray.tobytes()]))
    script = (
        "import hashlib, pickle, sys; t = pickle.load(sys.stdin.buffer);"
        "parts = t.mouth().depth, t.audio(), t.shot(9).gray;"
        "print(hashlib.sha256(b''.join(part.tobytes() for part in parts)).hexdigest())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps(Take(2, WORDS, repetition=1, seed=5)),
        env=os.environ | {"PYTHONHASHSEED": "random"},
    )
    assert printed.decode().strip() == digest.hexdigest()


def test_speakers_differ_more_than_their_takes():
    assert Take(0, WORDS).word_times() != Take(0, WORDS, repetition=1).word_times()
    assert Take(0, WORDS).word_times() != Take(0, WORDS, seed=1).word_times()
    faces = np.array([[Take(s, WORDS, r).mouth().gray.mean(axis=0) for r in range(2)] for s in range(6)])
    distances = np.abs(faces[:, None, 0] - faces[None, :, 1]).mean(axis=(2, 3))
    assert 2 * distances.diagonal().mean() < distances[~np.eye(6, dtype=bool)].mean()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Take(0, ("eleven",)), "eleven"),
        (lambda: Take(-1, WORDS), "negative"),
        (lambda: Take(0, WORDS).shot(10_000), "outside"),
        (lambda: Take(0, WORDS).shot(0, view="top"), "top"),
    ],
)
def test_bad_requests_are_explained(call, message):
    with pytest.raises(ChavfError, match=message):
        call()


@pytest.mark.parametrize("speaker", range(8))
def test_lips_close_for_m_and_b(speaker):
    take = Take(speaker, ("goodbye", "i", "am"))
    opening = take._movement()[:, 1]
    spans = [(phone, opening[round(a * RATE) : round(b * RATE) + 1]) for a, b, phone in take.phone_times()]
    assert all(span.min() == 0 for phone, span in spans if phone in ("M", "B"))
    assert all(span.max() > 3 for phone, span in spans if phone == "AY")


def test_voice_is_loud_in_words_and_quiet_but_alive_outside():
    take = Take(1, ("six", "two", "one"))
    voice = take.audio()
    assert voice.dtype == np.float32 and np.abs(voice).max() < 1
    assert len(voice) == round(len(take) / RATE * 16_000)
    floor = max(voice[:4000].std(), voice[-4000:].std())
    assert 0 < floor < 0.002
    assert all(voice[int(a * 16_000) : int(b * 16_000)].std() > 15 * floor for a, b, _ in take.word_times())
    for start, end, phone in take.phone_times()[:2]:
        power = np.abs(np.fft.rfft(voice[int(start * 16_000) : int(end * 16_000)])) ** 2
        assert (power[len(power) // 2 :].sum() > power.sum() / 2) == (phone == "S")


def test_detector_finds_faces_of_human_proportions():
    detector = cv2.CascadeClassifier(str(Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml")))
    for speaker in range(12):
        take = Take(speaker, WORDS)
        frame = take.shot(5 * speaker)
        [(left, top, width, height)] = detector.detectMultiScale(frame.gray, 1.1, 3, minSize=(80, 80))
        column, row = mouth_pixel(take, frame)
        assert ((column - left) / width, (row - top) / height) == pytest.approx((0.5, 0.8), abs=0.06)
        assert width * frame.mouth_centre[2] / take.camera.focal == pytest.approx(150, abs=20)


@pytest.mark.parametrize("speaker", range(4))
def test_mouth_centre_projects_between_the_lips(speaker):
    take = Take(speaker, ("me",))
    start, end, _ = take.phone_times()[0]
    frame = take.shot(round((start + end) / 2 * RATE), motion=4)
    column, row = mouth_pixel(take, frame)
    darkest = frame.gray[row - 10 : row + 11, column - 4 : column + 5].mean(axis=1).argmin()
    assert abs(darkest - 10) <= 2
    assert frame.true_depth[row, column] == pytest.approx(frame.mouth_centre[2], abs=3)


def test_block_matching_recovers_the_true_disparity():
    take = Take(0, WORDS)
    left, right = take.shot(30), take.shot(30, view="right")
    truth = take.camera.focal * RIG.baseline / left.true_depth
    assert truth.min() > 41 and truth.max() < 137
    matcher = cv2.StereoBM_create(numDisparities=96, blockSize=11)
    matcher.setMinDisparity(41)
    error = np.abs(matcher.compute(left.gray, right.gray) / 16 - truth)
    assert np.mean(error[left.true_depth < left.mouth_centre[2] + 30] < 0.5) > 0.8


def test_depth_has_correlated_noise_spikes_and_dark_holes():
    frame = Take(0, WORDS).shot(30)
    holes = frame.depth == 0
    error = np.where(holes, 0, frame.depth - frame.true_depth)
    assert 0.5 < np.median(np.abs(error)) < 0.9 and np.abs(error).max() > 10
    assert np.corrcoef(error[:, 1:].ravel(), error[:, :-1].ravel())[0, 1] > 0.5
    assert holes[frame.gray < 20].mean() > 0.5 and holes[frame.gray > 80].mean() < 0.02


def test_filling_continues_a_slope():
    slope = (700 + np.mgrid[:1, :12, :12].sum(axis=0)).astype(np.float32)
    holed = slope.copy()
    holed[0, 3:8, 2:9] = 0
    fill_holes(holed)
    np.testing.assert_allclose(holed, slope, atol=1e-3)


def test_motion_4_reaches_10_degrees_and_20_mm():
    poses = Take(0, WORDS)._poses(4)
    turns = Rotation.from_matrix(poses[:, :3, :3] @ poses[0, :3, :3].T).magnitude()
    assert np.degrees(turns.max()) == pytest.approx(10)
    assert np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1).max() == pytest.approx(20)


def test_unseen_speakers_are_neither_trivial_nor_hopeless_to_read():
    features, words, speakers = [], [], []
    for take in (Take(speaker, string) for speaker in range(12) for string in DIGIT_STRINGS[:6]):
        mouth = take.mouth()
        low = dctn(np.stack([mouth.gray, mouth.depth]), axes=(2, 3), norm="ortho")[..., :4, :4:2]
        low -= low.mean(axis=1, keepdims=True)
        for start, end, word in take.word_times():
            thirds = np.array_split(low[:, round(start * RATE) : round(end * RATE)], 3, axis=1)
            features.append(np.hstack([third.mean(axis=1).reshape(2, -1) for third in thirds]))
            words.append(word)
            speakers.append(take.speaker)
    for modality in np.swapaxes(features, 0, 1):
        scores = cross_val_score(
            LinearDiscriminantAnalysis(), modality, words, groups=speakers, cv=GroupKFold(6)
        )
        assert 0.45 < scores.mean() < 0.92
