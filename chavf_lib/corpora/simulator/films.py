"""Simulated takes as files, for trying the readers of real corpora without a real recording."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.container import OutputContainer
from scipy.io import wavfile
from scipy.signal import resample_poly

from chavf_lib.checks import whole_number
from chavf_lib.corpora.prompts import DIGIT_STRINGS
from chavf_lib.corpora.simulator.take import Take
from chavf_lib.corpora.simulator.track import RATE
from chavf_lib.mouth.clip import SAMPLE_RATE

MILLISECOND = Fraction(1, 1000)
LOSSLESS = {"crf": "0", "preset": "ultrafast"}


class Sound(NamedTuple):
    """(samples,) or (samples, 2) values in [-1, 1], so many a second, from `start` seconds on."""

    samples: np.ndarray
    rate: int = SAMPLE_RATE
    start: float = 0.0


def write_video(
    path: Path,
    images: Iterable[np.ndarray],
    *,
    rate: float = RATE,
    times: Sequence[float] | None = None,
    sound: Sound | None = None,
    rotation: int = 0,
    codec: str = "libx264",
    options: Mapping[str, str] = LOSSLESS,
) -> None:
    """Save gray or RGB uint8 images of even size in a file that must not exist yet; by default without loss.

    Parameters
    ----------
    times : the seconds of each image, for a rate that varies
    rotation : a tag, as phones write it: players turn the pictures so many degrees anticlockwise
    """
    pictures = iter(images)
    first = next(pictures)
    with path.open("xb") as file, av.open(file, "w") as container:
        stream = container.add_stream(codec, Fraction(rate).limit_denominator(1001), dict(options))
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        if times is not None:
            stream.codec_context.time_base = MILLISECOND
        packets = _encoded(container, sound) if sound else []
        for index, image in enumerate(chain([first], pictures)):
            frame = av.VideoFrame.from_ndarray(image, format="gray" if image.ndim == 2 else "rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(times[index] / MILLISECOND), MILLISECOND
            container.mux(stream.encode(frame))
        container.mux([*stream.encode(), *packets])


def _encoded(container: OutputContainer, sound: Sound) -> list[av.Packet]:
    layout = "mono" if sound.samples.ndim == 1 else "stereo"
    stream = container.add_stream("aac", sound.rate, layout=layout)
    frame = av.AudioFrame.from_ndarray(sound.samples.astype(np.float32).reshape(1, -1), "flt", layout)
    frame.sample_rate, frame.time_base = sound.rate, Fraction(1, sound.rate)
    frame.pts = round(sound.start * sound.rate)
    return [*stream.encode(frame), *stream.encode(None)]


def film(path: Path | str, take: Take, *, step: int = 3) -> None:
    """Film every `step`-th frame of a take as a phone would: compressed, and with its sound."""
    images = (take.shot(index).gray for index in range(0, len(take), step))
    options = {"crf": "20", "preset": "ultrafast", "threads": "1"}
    write_video(Path(path), images, rate=RATE / step, sound=Sound(take.audio()), options=options)


def write_austalk(
    root: Path | str, speakers: Iterable[int], items: Iterable[int] = range(1, 13), *, step: int = 1
) -> None:
    """Write digit strings (items 1 to 12) in AusTalk's layout. Their calibration is `focal: 720`.

    Only every `step`-th frame is filmed, which lowers the frame rate.
    """
    items = [whole_number("an item", item, 1, len(DIGIT_STRINGS)) for item in items]
    step = whole_number("step", step)
    for speaker in speakers:
        name = f"1_{speaker + 1}"
        folder = Path(root, f"Spkr{name}", f"Spkr{name}_Session1", "Session1_5")
        folder.mkdir(parents=True, exist_ok=True)
        for item in items:
            take, stem = Take(speaker, DIGIT_STRINGS[item - 1]), f"{name}_1_5_{item:03}"
            for view in "left", "right":
                images = (take.shot(index, view=view).gray for index in range(0, len(take), step))
                write_video(folder / f"{stem}-camera-0-{view}.mp4", images, rate=RATE / step)
            with (folder / f"{stem}-ch6-speaker.wav").open("xb") as file:
                wavfile.write(file, SAMPLE_RATE, (32767 * take.audio()).astype(np.int16))


def write_vidtimit(root: Path | str, speakers: Iterable[int], sentences: Sequence[tuple[str, ...]]) -> None:
    """Write sentences in VidTIMIT's layout, as sx1, sx2 and so on, with a `prompts.txt` for them."""
    Path(root).mkdir(parents=True, exist_ok=True)
    with Path(root, "prompts.txt").open("x", encoding="utf-8") as prompts:
        prompts.write("; Simulated sentences\n")
        prompts.writelines(
            f"{' '.join(words).capitalize()}. (sx{n})\n" for n, words in enumerate(sentences, 1)
        )
    for speaker in speakers:
        home = Path(root, f"sim{speaker}")
        (home / "audio").mkdir(parents=True)
        for number, words in enumerate(sentences, 1):
            take, folder = Take(speaker, words), home / "video" / f"sx{number}"
            folder.mkdir(parents=True)
            for frame, index in enumerate(np.arange(0, len(take) - 1, RATE / 25), 1):
                image = cv2.resize(take.shot(round(index)).gray, (512, 384), interpolation=cv2.INTER_AREA)
                (folder / f"{frame:03}").write_bytes(cv2.imencode(".jpg", image)[1].tobytes())
            sound = np.clip(resample_poly(take.audio(), 2, 1), -1, 1)
            wavfile.write(
                home / "audio" / f"sx{number}.wav", 2 * SAMPLE_RATE, (32767 * sound).astype(np.int16)
            )
