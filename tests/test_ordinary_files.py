"""One clip as phones, converters and mishaps leave it, read by a model that was trained on none of them."""

import json
import tracemalloc

import cv2
import numpy as np
import pytest
from scipy.io import wavfile
from scipy.signal import resample_poly

from chavf_lib.corpora.simulator import RATE, Take
from chavf_lib.corpora.simulator.films import Sound, write_video
from chavf_lib.errors import RecordingError
from chavf_lib.experiments import Experiment, load_model, save_model, train_model
from chavf_lib.features import add_noise
from chavf_lib.mouth import VideoFile, read_mouth
from chavf_lib.recognition.audio_stream import add_voice

TAKE = Take(1, ("hello",), 1)
NOISE = np.random.default_rng(0).integers(0, 256, (50, 48, 64), np.uint8)


@pytest.fixture(scope="module")
def model_file(small_corpus, tmp_path_factory):
    experiment = Experiment(small_corpus("phrases", speakers=6, items=4), "smoke", jobs=1)
    save_model(train_model(experiment, "dct-lda"), path := tmp_path_factory.mktemp("model") / "lips.chavf")
    return path


@pytest.fixture(scope="module")
def model(model_file):
    return load_model(model_file)


@pytest.fixture(scope="module")
def images():
    return [
        cv2.resize(TAKE.shot(index).gray, (320, 240), interpolation=cv2.INTER_AREA)
        for index in range(len(TAKE))
    ]


@pytest.fixture
def filmed(images, tmp_path):
    """Writes the take at some frame rate, with each picture changed by `edit`."""

    def write(name="clip.mp4", rate=24, edit=lambda image: image, **settings):
        times = settings.get("times", np.arange(0, (len(images) - 0.5) / RATE, 1 / rate))
        pictures = (np.ascontiguousarray(edit(images[round(time * RATE)])) for time in times)
        write_video(tmp_path / name, pictures, rate=rate, **settings)
        return tmp_path / name

    return write


def assert_heard_or_seen(transcript):
    """The right word, within 0.15 s of where the simulator says it."""
    [(word, *times)], [(*true_times, true_word)] = transcript.words, TAKE.word_times()
    assert word == true_word and times == pytest.approx(true_times, abs=0.15)


def framed(width, height, scale):
    def edit(image):
        shift = (width - 320 * scale) / 2, (height - 240 * scale) / 2
        matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
        return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)

    return edit


VIDEOS = {
    "1080p": {"edit": framed(1920, 1080, 4.5), "rate": 16},
    "portrait": {"edit": framed(360, 640, 2)},
    **{f"{rate} fps": {"rate": rate} for rate in (15, 29.97, 60)},
    "variable rate": {"times": np.cumsum([0, *[0.02, 0.02, 0.07, 0.033, 0.05] * 6])},
    "mpeg-4 in avi": {"name": "clip.avi", "codec": "mpeg4", "options": {"qmax": "3"}},
    "vp8 in webm": {"name": "clip.webm", "codec": "libvpx", "options": {"b": "2M", "cpu-used": "16"}},
    "hevc in mov": {"name": "clip.MOV", "codec": "libx265", "options": {"preset": "ultrafast"}},
    "odd name": {"name": "prise é 你好: 100%d.mp4"},
}


@pytest.mark.parametrize("kind", VIDEOS)
def test_video(kind, model, filmed):
    transcript = model.transcribe(filmed(**VIDEOS[kind]))
    assert_heard_or_seen(transcript)
    assert transcript.notes == ()


@pytest.mark.parametrize("stated", [3, 500])
def test_a_wrong_frame_count_in_the_header(stated, model, filmed):
    path = filmed(**VIDEOS["mpeg-4 in avi"])
    expected, content = model.transcribe(path), bytearray(path.read_bytes())
    for place in content.index(b"avih") + 24, content.index(b"strh") + 40:
        assert int.from_bytes(content[place : place + 4], "little") == len(list(VideoFile(path)))
        content[place : place + 4] = stated.to_bytes(4, "little")
    path.write_bytes(content)
    assert model.transcribe(path) == expected


def test_blank_opening_frames(model, images, tmp_path):
    write_video(tmp_path / "clip.mp4", [0 * images[0]] * 3 + images[6::2], rate=24)
    transcript = model.transcribe(tmp_path / "clip.mp4")
    assert_heard_or_seen(transcript)
    assert transcript.notes == ("3 frame(s) without a face were bridged",)


@pytest.mark.parametrize("late", [0, 4], ids=["together", "the speaker comes later"])
def test_a_smaller_face_in_the_background(late, model, images, tmp_path):
    behind = cv2.copyMakeBorder(cv2.resize(Take(4, ("oh",)).shot(0).gray, (200, 150)), 0, 90, 0, 0, 0)
    pictures = [np.hstack([behind, image * (n >= late)]) for n, image in enumerate(images[::2])]
    write_video(tmp_path / "clip.mp4", pictures, rate=24)
    assert_heard_or_seen(model.transcribe(tmp_path / "clip.mp4"))


def test_light_mpeg_damage_is_used_and_reported(model, filmed):
    path = filmed("clip.mpg", codec="mpeg2video", options={"qmax": "3"})
    content = path.read_bytes()
    place = content.rindex(b"\0\0\1\2") + 6  # in the second slice of the last picture
    path.write_bytes(content[:place] + bytes(12) + content[place + 12 :])
    transcript = model.transcribe(path)
    assert_heard_or_seen(transcript)
    assert transcript.notes == ("1 damaged frame(s) were patched",)


def test_a_folder_of_frames_with_a_sound_file(model, images, tmp_path):
    (folder := tmp_path / "take.1").mkdir()
    for number, image in enumerate(images[::2], 1):
        cv2.imwrite(folder / f"{number}.jpg", image)
    for litter in ".DS_Store", "._2.jpg", "Thumbs.db":
        (folder / litter).write_bytes(b"\0\5\26\7")
    assert_heard_or_seen(model.transcribe(folder, rate=24))
    wavfile.write(tmp_path / "take.1.wav", 16_000, TAKE.audio())
    assert model.transcribe(folder, rate=24, audio=True).audio_weight > 0


SOUNDS = {
    "8 kHz": lambda s: Sound(resample_poly(s, 1, 2), 8000),
    "44.1 kHz": lambda s: Sound(resample_poly(s, 441, 160), 44_100),
    "48 kHz stereo": lambda s: Sound(resample_poly(s, 3, 1)[:, None] * [1, 0.3], 48_000),
    "longer": lambda s: Sound(np.append(s, s[:2500])),
    "shorter": lambda s: Sound(s[:-2500]),
    "starting later": lambda s: Sound(s[2400:], start=0.15),
}


@pytest.mark.parametrize("kind", SOUNDS)
def test_sound(kind, model, filmed):
    transcript = model.transcribe(filmed(sound=SOUNDS[kind](TAKE.audio())), audio=True)
    assert_heard_or_seen(transcript)
    assert transcript.audio_weight > 0.1 and transcript.notes == ()


def test_the_sound_counts_only_when_asked_for_and_less_in_noise(model, filmed):
    other = np.resize(Take(1, ("goodbye",)).audio(), len(TAKE.audio()))
    dubbed = filmed("dubbed.mp4", sound=Sound(other))
    noisy = filmed("noisy.mp4", sound=Sound(add_noise(other, -10) / 8))
    assert model.transcribe(dubbed).text == "hello"
    clear, drowned = (model.transcribe(path, audio=True) for path in (dubbed, noisy))
    assert (clear.text, drowned.text) == (
        "goodbye",
        "hello",
    ) and drowned.audio_weight < clear.audio_weight / 2


def test_a_voice_in_the_background_does_not_mislead(model, filmed):
    mixed = add_voice(TAKE.audio(), Take(7, ("how", "are", "you")).audio(), 10)
    assert np.var(TAKE.audio()) / np.var(mixed - TAKE.audio()) == pytest.approx(10, rel=0.01)
    transcript = model.transcribe(filmed(sound=Sound(mixed)), audio=True)
    assert transcript.text == "hello" and transcript.audio_weight > 0


@pytest.mark.parametrize(
    ("sound", "cause"), [(None, "there is none"), (Sound(np.tile(TAKE.audio(), 2)), "s, and the video")]
)
def test_without_usable_sound_the_lips_are_read(sound, cause, model, filmed):
    transcript = model.transcribe(filmed(sound=sound), audio=True)
    assert_heard_or_seen(transcript)
    assert transcript.audio_weight == 0 and cause in transcript.notes[0]


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.avi", "a.mkv"])
def test_a_file_that_was_copied_in_part_is_refused(name, tmp_path):
    write_video(path := tmp_path / name, NOISE, codec="mpeg4", options={})
    content = path.read_bytes()
    path.write_bytes(content + b"a trailer that some phones append")
    assert len(list(video := VideoFile(path))) == 50 and video.notes == ()
    for share in 0.3, 0.5, 0.8:
        path.write_bytes(content[: int(share * len(content))])
        with pytest.raises(RecordingError, match="cut short"):
            list(VideoFile(path))


def test_memory_does_not_hold_whole_frames(filmed):
    path = filmed(edit=framed(1280, 720, 3), rate=48)
    tracemalloc.start()
    frames, peak = len(read_mouth(path).times), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * frames * 1280 * 720


def test_a_batch_as_json_goes_on_past_bad_clips(chavf, model_file, filmed, tmp_path):
    filmed("你好 é.mp4", sound=Sound(TAKE.audio()))
    write_video(tmp_path / "wall.mp4", NOISE[:6])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    causes = {"empty.mp4": "empty", "wall.mp4": "no face", "gone": "No such", "folder": "no numbered images"}
    status, out, err = chavf(
        f"transcribe --model '{model_file}' --audio --json {' '.join(causes)} '你好 é.mp4'"
    )
    *failed, read = json.loads(out)
    assert status == 1 and err == [f"chavf: {entry['path']}: {entry['error']}" for entry in failed]
    assert [causes[entry["path"]] in entry["error"] for entry in failed] == [True] * 4
    assert (read["path"], read["text"], read["words"][0]["word"]) == ("你好 é.mp4", "hello", "hello")
    assert 0 < read["words"][0]["start"] < read["words"][0]["end"] < len(TAKE) / RATE
