"""Simulated takes as files, for trying the readers of real corpora without a real recording."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.io import wavfile
from scipy.signal import resample_poly

from chavf_lib.checks import whole_number
from chavf_lib.corpora.simulator.phones import DIGIT_STRINGS
from chavf_lib.corpora.simulator.take import Take
from chavf_lib.corpora.simulator.track import RATE
from chavf_lib.mouth.clip import SAMPLE_RATE


def write_video(path: Path, images: Iterable[np.ndarray], *, rate: float = RATE) -> None:
    """Save (H, W) uint8 images of even size as lossless H.264, in a file that must not exist yet."""
    pictures = iter(images)
    first = next(pictures)
    with path.open("xb") as file, av.open(file, "w") as container:
        options = {"crf": "0", "preset": "ultrafast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        stream.height, stream.width = first.shape
        for image in chain([first], pictures):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="gray")))
        container.mux(stream.encode())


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
