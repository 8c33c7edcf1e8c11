"""The same pictures and sound in many files read alike, and a file that has lost pictures is rejected."""

import errno
import struct
import subprocess
import sys
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from chavf_lib.errors import RecordingError
from chavf_lib.mouth import VideoFile, find_mouth, read_audio

RATE, COUNT, WIDTH, HEIGHT = 25, 75, 128, 96
TIMES = np.arange(COUNT) / RATE
_coarse = np.random.default_rng(0).integers(0, 256, (COUNT, 6, 8))
PICTURES = np.array(
    [
        cv2.resize(
            (0.7 * _coarse[0] + 0.3 * own).astype(np.uint8), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC
        )
        for own in _coarse
    ]
)
CODECS = {
    "libx264": {"crf": "12", "preset": "veryfast", "x264-params": "bframes=3:b-adapt=0:scenecut=0"},
    "mpeg4": {"qmax": "3", "bf": "2", "sc_threshold": "1000000000"},
    "mpeg2video": {"qmax": "3", "bf": "2"},
    "libvpx": {"b": "1M", "deadline": "realtime", "cpu-used": "16"},
}
FILES = {
    "mp4": ("a.mp4", "libx264", {}),
    "mp4 with its index first": ("a.mp4", "libx264", {"movflags": "faststart"}),
    "mp4 in fragments": ("a.mp4", "libx264", {"movflags": "empty_moov", "frag_duration": "400000"}),
    "mpeg-4 in mov": ("a.mov", "mpeg4", {"movflags": "faststart"}),
    "h.264 in avi": ("a.avi", "libx264", {}),
    "mpeg-4 in avi": ("a.avi", "mpeg4", {}),
    "matroska": ("a.mkv", "libx264", {}),
    "webm": ("a.webm", "libvpx", {}),
    "webm from a browser": ("a.webm", "libvpx", {"live": "1"}),
    "flv": ("a.flv", "libx264", {}),
    "mpeg": ("a.mpg", "mpeg2video", {}),
    "ts": ("a.ts", "libx264", {}),
}


def film(path, codec="libx264", muxer=None, *, pictures=PICTURES, times=TIMES, sound=None, **settings):
    """`sound` is a codec, a rate, a layout, and (second, samples) pieces. `settings` go to the encoder."""
    with av.open(str(path), "w", options=dict(muxer or {})) as container:
        video = container.add_stream(codec, RATE, dict(CODECS[codec]))
        unit = Fraction(1, RATE if np.allclose(times * RATE, np.rint(times * RATE)) else 1000)
        height, width = pictures[0].shape
        for name, value in {"width": width, "height": height, "time_base": unit, **settings}.items():
            setattr(video.codec_context, name, value)
        packets = encoded_sound(container, *sound) if sound else []
        for time, picture in zip(times, pictures, strict=False):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="gray")
            frame.pts, frame.time_base = round(time / unit), unit
            packets += video.encode(frame)
        container.mux(sorted(packets + video.encode(), key=lambda packet: packet.dts * packet.time_base))
    return path


def encoded_sound(container, codec, rate, layout, pieces):
    audio, packets = container.add_stream(codec, rate, layout=layout), []
    for second, samples in pieces:
        planes = np.tile(samples, (1 + (layout == "stereo"), 1))
        frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
        frame.sample_rate, frame.pts, frame.time_base = rate, round(second * rate), Fraction(1, rate)
        packets += audio.encode(frame)
    return packets + audio.encode()


def beep(seconds, at, rate=48_000):
    time = np.arange(round(seconds * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * 1000 * time) * np.exp(-(((time - at) / 0.01) ** 2))).astype(np.float32)


def beeps_in(path):
    """The middle of each loud stretch, in seconds."""
    loud = np.flatnonzero(np.abs(read_audio(path)) > 0.2) / 16_000
    return [part.mean() for part in np.split(loud, np.flatnonzero(np.diff(loud) > 0.05) + 1)]


def saved(kind, folder, **settings):
    name, codec, muxer = FILES[kind]
    return film(folder / name, codec, muxer, **settings)


def joined(folder, *halves):
    """Two transport streams end to end, as `cat` joins them."""
    parts = [film(folder / f"{n}.ts", **half).read_bytes() for n, half in enumerate(halves)]
    (folder / "both.ts").write_bytes(b"".join(parts))
    return folder / "both.ts"


def patch(path, mark, offset, layout, *values):
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, content.rindex(mark) + offset, *values)
    path.write_bytes(content)


def assert_plain(path, pictures=PICTURES, times=TIMES):
    read_times, images = zip(*(video := VideoFile(path)), strict=True)
    assert read_times == pytest.approx(times, abs=1e-3)
    assert np.abs(np.array(images, float) - pictures).mean(axis=(1, 2)).max() < 4  # neighbours differ by 15
    assert video.notes == ()


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_frames(kind, tmp_path):
    assert_plain(saved(kind, tmp_path))


@pytest.mark.parametrize("name", ["a.h264", "a.mpg"])
def test_frames_without_time_stamps(name, tmp_path):
    assert_plain(film(tmp_path / name))


@pytest.mark.parametrize("kind", ["mp4 with its index first", "matroska"])
def test_a_late_start_neither_is_a_loss_nor_hides_one(kind, tmp_path):
    assert_plain(path := saved(kind, tmp_path, times=100 + TIMES))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(RecordingError, match="cut short"):
        list(VideoFile(path))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("aspect", [Fraction(1, 2), Fraction(4, 3)])
def test_pixels_are_made_square(name, aspect, tmp_path):
    stored = [cv2.resize(picture, (int(WIDTH / aspect), HEIGHT)) for picture in PICTURES]
    assert_plain(film(tmp_path / name, pictures=stored, sample_aspect_ratio=aspect))


@pytest.mark.parametrize(
    ("matrix", "store"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((0, 1, -1, 0), np.rot90),
        ((0, -1, 1, 0), lambda image: np.rot90(image, -1)),
        ((0, 1, 1, 0), np.transpose),
        ((0, -1, -1, 0), lambda image: np.rot90(image, 2).T),
        ((0, 0, 0, 0), np.array),
    ],
)
def test_the_whole_display_matrix_is_applied(matrix, store, tmp_path):
    path = film(tmp_path / "a.mp4", pictures=[store(picture) for picture in PICTURES])
    a, b, c, d = (value << 16 for value in matrix)
    patch(path, b"tkhd", 44, ">5i", a, b, 0, c, d)
    assert_plain(path)


def test_pixels_are_made_square_before_they_are_turned(tmp_path):
    stored = [np.rot90(picture).repeat(2, axis=1) for picture in PICTURES]
    path = film(tmp_path / "a.mp4", pictures=stored, sample_aspect_ratio=Fraction(1, 2))
    patch(path, b"tkhd", 44, ">5i", 0, 1 << 16, 0, -1 << 16, 0)
    assert_plain(path)


def test_an_interlacing_flag_changes_nothing(tmp_path):
    path = film(tmp_path / "a.ts", options={"crf": "12", "x264-params": "tff=1"})
    with av.open(path) as container:
        assert next(container.decode(video=0)).interlaced_frame
    assert_plain(path)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("across", "down"), [(1, 1), (2, 2), (2, 1)])
def test_the_size_may_change_and_time_stamps_restart(across, down, restart, tmp_path):
    second = {
        "pictures": PICTURES[38:].repeat(down, axis=1).repeat(across, axis=2),
        "times": 1 + (TIMES if restart else TIMES[38:]),
        "sample_aspect_ratio": Fraction(down, across),
    }
    assert_plain(joined(tmp_path, {"pictures": PICTURES[:38], "times": 1 + TIMES}, second))


def test_a_frame_of_another_shape_is_not_stretched(tmp_path):
    expected = PICTURES.copy()
    expected[38:, :, :32] = expected[38:, :, 96:] = 0
    assert_plain(
        joined(tmp_path, {"pictures": PICTURES[:38]}, {"pictures": PICTURES[38:, :, 32:96]}), expected
    )


@pytest.mark.parametrize("kind", ["mp4", "matroska", "webm from a browser"])
def test_a_variable_rate_is_no_loss(kind, tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.017, 0.033, 0.1, 0.2], COUNT - 1)])
    assert_plain(saved(kind, tmp_path, times=times), times=times)


def test_an_edit_list_hides_what_was_trimmed(tmp_path):
    assert_plain(film(tmp_path / "a.mp4", times=TIMES - 1), PICTURES[25:], TIMES[:50])
    patch(path := film(tmp_path / "b.mp4"), b"elst", 12, ">I", 2000)
    assert_plain(path, PICTURES[:50], TIMES[:50])


@pytest.mark.parametrize("factor", [0.1, 3, 100])
def test_a_wrong_length_in_the_header(factor, tmp_path):
    patch(avi := saved("mpeg-4 in avi", tmp_path), b"strh", 40, "<I", round(factor * COUNT))
    patch(matroska := saved("matroska", tmp_path), b"\x44\x89\x88", 3, ">d", factor * 3000)
    patch(mp4 := saved("mp4", tmp_path), b"mvhd", 20, ">I", round(factor * 3000))
    for path in avi, matroska, mp4:
        assert_plain(path)


@pytest.mark.parametrize("kind", ["mp4", "matroska", "h.264 in avi", "mpeg", "ts"])
def test_sound_that_outlasts_the_picture(kind, tmp_path):
    assert_plain(saved(kind, tmp_path, sound=("mp2", 48_000, "mono", [(0, beep(6, 1))])))


def test_ffmpegs_estimate_of_the_length_is_not_believed(tmp_path):
    sound = "pcm_s16le", 8000, "mono", [(0, beep(3, 1, 8000))]
    assert_plain(film(tmp_path / "a.mkv", muxer={"live": "1"}, sound=sound))


def test_tags_that_are_not_utf8(tmp_path):
    patch(path := saved("mp4", tmp_path), b"Lavf", 0, "4s", "café".encode("latin-1"))
    assert_plain(path)


def test_cover_art_is_no_video(tmp_path):
    with av.open(str(path := tmp_path / "song.flac"), "w") as container:
        cover = container.add_stream("png", width=WIDTH, height=HEIGHT, pix_fmt="gray")
        cover.disposition = av.stream.Disposition.attached_pic.value
        sound = encoded_sound(container, "flac", 48_000, "mono", [(0, beep(1, 0.5))])
        container.mux(
            [*cover.encode(av.VideoFrame.from_ndarray(PICTURES[0], "gray")), *cover.encode(), *sound]
        )
    with av.open(path) as container:
        assert len(container.streams.video) == 1
    with pytest.raises(RecordingError, match="no video track"):
        list(VideoFile(path))
    assert beeps_in(path) == pytest.approx([0.5], abs=0.005)


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("filled", [False, True], ids=["cut", "filled with zeros"])
def test_a_file_that_was_copied_in_part_is_rejected(kind, filled, tmp_path):
    content = (path := saved(kind, tmp_path)).read_bytes()
    for share in 0.3, 0.5, 0.8:
        path.write_bytes(content[: int(share * len(content))].ljust(filled * len(content), b"\0"))
        with pytest.raises(RecordingError, match="cut short") as caught:
            list(VideoFile(path))
        assert tmp_path.name not in str(caught.value)


@pytest.mark.parametrize(("kind", "packet"), [("mpeg", 2048), ("ts", 188)])
def test_a_stream_that_was_cut_between_its_packets(kind, packet, tmp_path):
    content = (path := saved(kind, tmp_path)).read_bytes()
    with av.open(path) as container:
        start = [each.pos for each in container.demux() if each.pos and each.size > 400][10]
    path.write_bytes(content[: (start // packet + 1) * packet])
    with pytest.raises(RecordingError, match="it breaks off"):
        list(VideoFile(path))


def test_a_stream_that_was_cut_before_its_b_frames(tmp_path):
    content = (path := saved("ts", tmp_path)).read_bytes()
    with av.open(path) as container:
        path.write_bytes(content[: [packet.pos for packet in container.demux()][38]])
    with pytest.raises(RecordingError, match="it breaks off"):
        list(VideoFile(path))


def test_a_fragment_that_has_lost_its_sound_and_later_frames(tmp_path):
    sound = "aac", 48_000, "mono", [(0, beep(3, 1))]
    assert_plain(
        path := film(tmp_path / "a.mp4", muxer={"movflags": "empty_moov+frag_keyframe"}, sound=sound)
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(RecordingError, match="cut short"):
        list(VideoFile(path))


def test_a_long_run_of_zeros_in_a_stream_is_no_lack_of_memory(tmp_path):
    (path := saved("ts", tmp_path)).write_bytes(path.read_bytes()[:20_000] + bytes(300_000))
    with pytest.raises(RecordingError, match="cut short"):
        list(VideoFile(path))


@pytest.mark.parametrize("kind", ["mp4 with its index first", "matroska", "h.264 in avi"])
def test_a_small_loss_at_the_end_is_noted(kind, tmp_path):
    content = (path := saved(kind, tmp_path)).read_bytes()
    with av.open(path) as container:
        path.write_bytes(content[: [packet.pos for packet in container.demux()][69]])
    assert len(list(video := VideoFile(path))) == 69 and "the end of the file is missing" in video.notes


@pytest.mark.parametrize("kind", ["mp4", "matroska", "ts"])
def test_a_hole_in_the_middle_is_rejected(kind, tmp_path):
    content = bytearray((path := saved(kind, tmp_path, gop_size=10)).read_bytes())
    third = len(content) // 3
    content[third : 2 * third] = bytes(third)
    path.write_bytes(content)
    with pytest.raises(RecordingError, match=r"no pictures|cut short"):
        list(VideoFile(path))


@pytest.mark.parametrize("kind", ["mp4", "matroska", "mpeg-4 in avi", "ts"])
def test_a_long_gap_is_rejected_and_a_short_one_noted(kind, tmp_path):
    with pytest.raises(RecordingError, match=r"1\.9 of its 3\.0 s have no pictures"):
        list(VideoFile(saved(kind, tmp_path, times=np.delete(TIMES, range(14, 61)))))
    video = VideoFile(saved(kind, tmp_path, times=np.delete(TIMES, range(14, 24))))
    assert len(list(video)) == 65 and video.notes == ("gaps of 0.4 s without pictures were bridged",)


@pytest.mark.parametrize("kind", ["mp4", "matroska", "h.264 in avi", "mpeg-4 in avi", "mpeg", "ts"])
def test_sound_is_in_step_in_every_format(kind, tmp_path):
    path = saved(kind, tmp_path, sound=("mp2", 48_000, "mono", [(0, beep(3, 1))]))
    assert beeps_in(path) == pytest.approx([1], abs=0.02)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("rate", "layout"), [(48_000, "stereo"), (48_000, "mono"), (32_000, "stereo")])
def test_sound_may_change_its_format_and_restart(rate, layout, restart, tmp_path):
    start = 1 if restart else 3
    first = {"times": 1 + TIMES[:50], "sound": ("mp2", 48_000, "stereo", [(1, beep(1.8, 1))])}
    second = {"times": start + TIMES[:25], "sound": ("mp2", rate, layout, [(start, beep(1, 0.5, rate))])}
    assert beeps_in(joined(tmp_path, first, second)) == pytest.approx([1, 2.5], abs=0.02)


def test_a_gap_in_the_sound_is_kept_as_silence(tmp_path):
    sound = "pcm_s16le", 48_000, "mono", [(0, beep(1, 0.5)), (1.7, beep(1.3, 0.5))]
    assert beeps_in(path := film(tmp_path / "a.mkv", sound=sound)) == pytest.approx([0.5, 2.2], abs=0.002)
    assert len(read_audio(path)) == 48_000


def test_jitter_in_time_stamps_does_not_chop_the_sound(tmp_path):
    pieces, rng = np.split(beep(3, 1), 30), np.random.default_rng(0)
    sounds = [
        read_audio(
            film(tmp_path / "a.mkv", sound=("pcm_s16le", 48_000, "mono", zip(times, pieces, strict=True)))
        )
        for times in (np.arange(30) / 10, np.arange(30) / 10 + [0, *rng.uniform(-0.015, 0.015, 29)])
    ]
    np.testing.assert_array_equal(*sounds)


def test_sound_past_the_limit_is_rejected(tmp_path):
    sound = "pcm_s16le", 8000, "mono", [(0, beep(1, 0.5, 8000)), (36_000, beep(1, 0.5, 8000))]
    assert_plain(path := film(tmp_path / "a.mkv", sound=sound))
    with pytest.raises(RecordingError, match="longer than the limit"):
        read_audio(path)


@pytest.mark.parametrize("read", [lambda path: list(VideoFile(path)), read_audio])
def test_ffmpeg_without_memory_is_no_rejection(read, monkeypatch):
    monkeypatch.setattr(av, "open", lambda *_, **__: av.error.err_check(-errno.ENOMEM))
    with pytest.raises(MemoryError):
        read("a.mp4")


def test_opencv_without_memory_is_no_rejection():
    def frames():
        yield 0.0, cv2.resize(PICTURES[0], (2**30, 2**30))

    with pytest.raises(MemoryError):
        find_mouth(frames())


STARVED = """
import resource, sys
from chavf_lib.mouth import VideoFile

list(VideoFile(sys.argv[1]))
for spare in range(0, 400, 4):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + spare * 2**20, -1))
    try:
        video = VideoFile(sys.argv[2])
        print(sum(1 for _ in video), video.notes)
        break
    except MemoryError:
        print("MemoryError")
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it limits memory as Linux does")
def test_a_decoder_without_memory_reports_no_damage(tmp_path):
    large = film(tmp_path / "large.mp4", pictures=[cv2.resize(PICTURES[0], (2560, 1440))] * 6)
    command = [sys.executable, "-c", STARVED, film(tmp_path / "small.mp4"), large]
    *failures, last = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()
    assert set(failures) == {"MemoryError"} and last == "6 ()"
