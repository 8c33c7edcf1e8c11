"""From a video file to gray mouth crops."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from scipy.io import wavfile

from chavf_lib.corpora.simulator import RIG, Take
from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth import (
    Mouth,
    VideoFile,
    detect_face,
    find_mouth,
    mouth_centres,
    read_audio,
    read_mouth,
    track_face,
)

RATE = 12
NOISE = np.random.default_rng(0).integers(0, 256, (6, 48, 64), np.uint8)
# Mean mouth centres in frame pixels. They came from this tracker and were model-labelled as centred by
# looking at the crops, so they only guard against change; the test of motion does not depend on them.
CENTRES = {
    "s1": (152.9, 211.9),
    "s2": (175.0, 207.8),
    "s3": (190.8, 207.4),
    "s4": (170.7, 208.7),
    "s5": (176.3, 216.4),
    "s10": (179.1, 221.9),
    "s16": (180.7, 202.2),
    "s20": (168.6, 222.2),
    "s22": (189.4, 231.3),
    "s23": (188.3, 217.7),
    "s26": (161.3, 196.1),
    "s30": (192.8, 224.7),
    "s32": (178.6, 214.3),
}


@pytest.fixture(scope="module")
def shots():
    take = Take(1, ("nine", "four", "two"))
    return [take.shot(index, motion=3) for index in range(0, len(take), 4)]


@pytest.fixture(scope="module")
def frames(shots):
    return [(index / RATE, shot.gray) for index, shot in enumerate(shots)]


@pytest.fixture(scope="module")
def mouth(frames):
    return find_mouth(frames)


def blanked(frames, indices):
    return [(time, 0 * image if index in indices else image) for index, (time, image) in enumerate(frames)]


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def write_timed(path, ticks, *, sound=None, sound_tick=0):
    """NOISE at tenths of a second, with 48 kHz `sound` from `sound_tick` on."""
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 10, {"crf": "0"}, width=64, height=48)
        audio = None if sound is None else container.add_stream("pcm_s16le", 48_000, layout="mono")
        for tick, image in zip(ticks, NOISE, strict=False):
            frame = av.VideoFrame.from_ndarray(image, format="gray")
            frame.pts, frame.time_base = tick, Fraction(1, 10)
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None], format="s16", layout="mono")
            frame.sample_rate, frame.pts, frame.time_base = 48_000, 4800 * sound_tick, Fraction(1, 48_000)
            container.mux([*audio.encode(frame), *audio.encode()])
    return path


def test_video_is_decoded_anew_by_each_loop(tmp_path):
    write_video(tmp_path / "prise é.mp4", NOISE, rate=29.97)
    video = VideoFile(tmp_path / "prise é.mp4")
    for _ in range(2):
        times, images = zip(*video, strict=True)
        assert times == pytest.approx(np.arange(6) / 29.97)
        assert np.array(images) == pytest.approx(NOISE.astype(int), abs=1)
    assert video.notes == ()


@pytest.mark.parametrize(
    ("layout", "levels"), [("yuv420p", "tv"), ("yuv420p", "pc"), ("yuv422p", "tv"), ("yuv420p10le", "tv")]
)
def test_every_level_turns_gray_as_in_ffmpeg(tmp_path, layout, levels):
    ramp = av.VideoFrame.from_ndarray(np.resize(np.arange(256, dtype=np.uint8), (24, 18)), format="yuv420p")
    with av.open(path := tmp_path / "ramp.mkv", "w") as container:
        video = container.add_stream("ffv1", 10, {"color_range": levels}, width=18, height=16, pix_fmt=layout)
        container.mux([*video.encode(ramp), *video.encode()])
    with av.open(path) as container:
        [frame] = container.decode()
    assert (frame.format.name, frame.color_range) == (layout, 1 + (levels == "pc"))
    [(_, image)] = VideoFile(path)
    expected = frame.to_ndarray()[:16] if levels == "pc" else frame.to_ndarray(format="gray")
    np.testing.assert_array_equal(image, expected)


def test_time_stamps_are_kept_and_start_at_zero(tmp_path):
    video = VideoFile(write_timed(tmp_path / "gaps.mkv", [5, 6, 9, 10]))
    assert [time for time, _ in video] == pytest.approx([0, 0.1, 0.4, 0.5])


@pytest.mark.parametrize(("video_tick", "sound_tick"), [(0, 0), (0, 2), (1, 0)])
def test_sound_is_resampled_and_starts_with_the_video(tmp_path, video_tick, sound_tick):
    click = np.zeros(24_000, np.int16)
    click[14_400] = 30_000  # at 0.3 s
    path = write_timed(tmp_path / "a.mkv", range(video_tick, 6), sound=click, sound_tick=sound_tick)
    sound = read_audio(path)
    assert sound.dtype == np.float32
    assert sound.argmax() == pytest.approx(1600 * (3 + sound_tick - video_tick), abs=2)


def test_stereo_sound_is_mixed(tmp_path):
    tone = np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100).astype(np.float32)
    wavfile.write(tmp_path / "right.wav", 44_100, np.column_stack([0 * tone, tone]))
    sound = read_audio(tmp_path / "right.wav")
    assert sound.shape == (16_000,) and np.abs(np.fft.rfft(sound)).argmax() == 440


@pytest.mark.parametrize("sound", [None, np.zeros(4800, np.int16)])
def test_no_sound(tmp_path, sound):
    assert read_audio(write_timed(tmp_path / "mute.mkv", range(3), sound=sound)) is None


def test_threads_find_the_same_faces(frames):
    images = [np.roll(image[:, 10 * n :], n, axis=0) for n, (_, image) in enumerate(frames[:12])]
    faces = list(map(detect_face, images))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(detect_face, images)) == faces and all(faces)


@pytest.mark.parametrize("shape", [(1, 1), (19, 90), (20, 20), (21, 56), (90, 55)])
def test_a_small_or_flat_image_has_no_face(shape):
    assert detect_face(np.full(shape, 200, np.uint8)) is None


@pytest.mark.parametrize("image", [np.zeros((90, 90)), np.zeros((90, 90, 3), np.uint8)])
def test_a_face_is_looked_for_only_in_gray_bytes(image):
    with pytest.raises(ChavfError, match="uint8 image"):
        detect_face(image)


def test_the_true_mouth_centre_is_followed(frames, shots):
    track = track_face(frames)
    truth = RIG.camera.project(np.array([shot.mouth_centre for shot in shots]))
    error = track.in_frame(mouth_centres(track)) - truth
    assert track.seen.all()
    assert np.linalg.norm(error.mean(axis=0)) < 0.03 * track.size / track.zoom
    assert np.linalg.norm(error.std(axis=0)) < 0.3 * np.linalg.norm(truth.std(axis=0))


def test_a_file_gives_the_mouth_of_its_frames(tmp_path, frames, mouth):
    write_video(tmp_path / "face.mp4", (image for _, image in frames), rate=RATE)
    read = read_mouth(tmp_path / "face.mp4")
    assert (read.gray.shape, read.rate, read.depth, read.notes) == ((len(frames), 50, 50), RATE, None, ())
    assert likeness(read.gray, mouth.gray) > 0.95


@pytest.mark.parametrize("scale", [0.5, 2])
def test_crops_do_not_depend_on_the_frame_size(frames, mouth, scale):
    scaled = [(time, cv2.resize(image, None, fx=scale, fy=scale)) for time, image in frames]
    assert likeness(find_mouth(scaled).gray, mouth.gray) > 0.9


def test_frames_without_a_face_are_bridged_and_noted(frames, mouth):
    bridged = find_mouth(blanked(frames, {0, 9, 10}))
    assert bridged.notes == ("3 frame(s) without a face were bridged",)
    assert np.array_equal(bridged.times, mouth.times)
    assert np.array_equal(bridged.gray[[0, 9, 10]], bridged.gray[[1, 8, 11]])


def test_a_face_in_under_half_of_the_frames_is_refused(frames):
    with pytest.raises(
        RecordingError, match=f"no face was found in {len(frames) - 5} of {len(frames)} frames"
    ):
        find_mouth(blanked(frames, range(5, len(frames))))


def test_no_frames():
    with pytest.raises(RecordingError, match="it has no frames"):
        find_mouth([])


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path, face: write_video(path, NOISE), "no face was found"),
        (lambda path, face: write_video(path, [face]), "only one frame"),
        (lambda path, face: None, "cannot be read .No such file"),
        (lambda path, face: path.touch(), "cannot be read"),
        (lambda path, face: path.write_text("<html>Not found</html>"), "cannot be read"),
        (lambda path, face: wavfile.write(path, 16_000, np.ones(1600, np.int16)), "no video track"),
        (lambda path, face: write_video(path, NOISE, rate=1 / 15), "longer than the limit of 60 s"),
        (lambda path, face: write_video(path, np.zeros((1, 4096, 4098), np.uint8)), "larger than the limit"),
    ],
    ids=["no face", "one frame", "missing", "empty", "not a video", "audio only", "too long", "too large"],
)
def test_unusable_files_are_explained(tmp_path, shots, write, message):
    write(tmp_path / "clip.mp4", shots[0].gray)
    with pytest.raises(RecordingError, match=message):
        read_mouth(tmp_path / "clip.mp4")


def ramp(times):
    """A mouth whose brightness and depth tell the time."""
    video = 200 * np.array(times, np.float32)[:, None, None] * np.ones((2, 2), np.float32)
    return Mouth(np.rint(video).astype(np.uint8), np.array(times), video, ("a note",))


@pytest.mark.parametrize("numbers", [[0, 1], [0, 1, 2, 3], [0, 1, 3], [0, 2, 3, 4, 7]])
def test_rate_counts_dropped_frames(numbers):
    assert ramp(np.array(numbers) / 15).rate == 15


def test_rate_survives_time_stamps_in_milliseconds():
    assert ramp(np.round(np.arange(31) / 30, 3)).rate == 30


@pytest.mark.parametrize("rate", [5, 10, 25])
def test_at_rate_interpolates(rate):
    steady = ramp([0, 0.1, 0.2, 0.5, 0.6, 0.8]).at_rate(rate)
    assert steady.times == pytest.approx(np.arange(round(0.8 * rate) + 1) / rate)
    assert steady.depth[:, 0, 0] == pytest.approx(200 * steady.times, abs=1e-3)
    assert steady.gray[:, 0, 0] == pytest.approx(200 * steady.times, abs=0.5)
    assert (steady.gray.dtype, steady.depth.dtype, steady.notes) == (np.uint8, np.float32, ("a note",))


def test_at_its_own_rate_a_mouth_is_unchanged():
    mouth = replace(ramp([0, 0.033, 0.067]), depth=None)
    assert mouth.at_rate(30) is mouth and mouth.at_rate(60).depth is None


@pytest.fixture(scope="module", params=CENTRES)
def real(request, real_root):
    [path] = (real_root("grid-faces") / request.param).glob("*.mpg")
    return request.param, list(VideoFile(path))


def test_real_mouths_stay_where_they_were(real):
    track = track_face(real[1])
    assert track.in_frame(mouth_centres(track)).mean(axis=0) == pytest.approx(CENTRES[real[0]], abs=3)


def test_real_motion_is_in_the_middle_of_the_crops(real):
    """Speech moves the lower lip most, so the middle of the motion lies a little under the lip line."""
    energy = np.mean(np.diff(find_mouth(real[1]).gray.astype(float), axis=0) ** 2, axis=0) ** 2
    energy /= energy.sum()
    y, x = ((energy * axis).sum() - 24.5 for axis in np.indices(energy.shape))
    assert abs(x) < 6 and -2 < y < 9
    assert energy[18:38, 8:42].sum() > 0.75  # in 27% of the area


def test_real_damage_is_noted(real_root):
    mouth = read_mouth(real_root("grid-faces") / "s1/sgib8n.mpg")
    assert len(mouth.gray) >= 74 and mouth.rate == 25
    assert any("damaged frame(s) were patched" in note for note in mouth.notes)
