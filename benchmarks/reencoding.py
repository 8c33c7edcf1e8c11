"""Does a model read other encodings of a clip as it reads the clip? python benchmarks/reencoding.py

A model is trained on the training clips of GRID's first fold, and saved. The fold's test clips are
encoded again in four ways, with loss and in colour, and each file is transcribed from the lips alone. Then
their sound is spoilt in several ways, and they are transcribed with it.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.io import wavfile
from tqdm import tqdm

from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import RecordingError
from chavf_lib.experiments import Model, load_model, open_experiment, save_model, train_model
from chavf_lib.experiments.hearing import add_voice
from chavf_lib.experiments.scoring import count_errors, estimate
from chavf_lib.features import add_noise
from chavf_lib.mouth import SAMPLE_RATE, read_audio
from chavf_lib.report.contact_sheet import spread

RATE = 25
LOSSY = {"crf": "23", "preset": "veryfast", "threads": "1"}


def rotated(path: Path, images: list[np.ndarray], number: int) -> None:
    turns = 1 + number % 3
    turned = (np.ascontiguousarray(np.rot90(image, -turns)) for image in images)
    write_video(path, turned, rate=RATE, rotation=90 * turns, options=LOSSY)


def at_30(path: Path, images: list[np.ndarray], number: int) -> None:
    """Some frames are shown twice, as converters do it."""
    shown = np.rint(np.arange(0, len(images) - 0.5, RATE / 30)).astype(int)
    write_video(path, (images[index] for index in shown), rate=30, options=LOSSY)


def variable(path: Path, images: list[np.ndarray], number: int) -> None:
    """A fifth of the frames are dropped, and the others' times are off by up to 8 ms."""
    rng = np.random.default_rng(number)
    kept = np.flatnonzero(np.append(1, rng.random(len(images) - 1)) > 0.2)
    times = kept / RATE + np.append(0, rng.uniform(-0.008, 0.008, len(kept) - 1))
    write_video(path, (images[index] for index in kept), rate=RATE, times=times.tolist(), options=LOSSY)


def in_1080p(path: Path, images: list[np.ndarray], number: int) -> None:
    scaled = (cv2.resize(image, (1350, 1080), interpolation=cv2.INTER_CUBIC) for image in images)
    boxed = (cv2.copyMakeBorder(image, 0, 0, 285, 285, cv2.BORDER_CONSTANT) for image in scaled)
    write_video(path, boxed, rate=RATE, options=LOSSY | {"preset": "ultrafast"})


ENCODINGS = {"rotated": rotated, "30 fps": at_30, "variable rate": variable, "1080p": in_1080p}
SOUNDS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "--audio, clean": lambda sound, _: sound,
    "--audio, white noise at 15 dB": lambda sound, _: add_noise(sound, 15),
    "--audio, white noise at -5 dB": lambda sound, _: add_noise(sound, -5),
    "--audio, a second voice at 10 dB": lambda sound, other: add_voice(sound, other, 10),
    "--audio, a second voice at 0 dB": lambda sound, other: add_voice(sound, other, 0),
}


def readings(model: Model, clip: Path, other: Path, number: int) -> Iterator[tuple[str, list[str]]]:
    def read(path: Path, audio: bool = False) -> list[str]:
        try:
            return model.transcribe(path, audio=audio).text.split()
        except RecordingError as error:
            print(f"{clip.name} as {path.name}: {error}, so its words count as deleted")
            return []

    yield "as they were", read(clip)
    with av.open(clip) as container:
        images = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    with tempfile.TemporaryDirectory() as folder:
        for name, write in ENCODINGS.items():
            write(path := Path(folder, f"{name}.mp4"), images, number)
            yield name, read(path)
        (copy := Path(folder, clip.name)).write_bytes(clip.read_bytes())
        for name, spoil in SOUNDS.items():
            wavfile.write(copy.with_suffix(".wav"), SAMPLE_RATE, spoil(read_audio(clip), read_audio(other)))
            yield name, read(copy, audio=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", default="chavf")
    parser.add_argument("--clips", type=int, default=160)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    experiment = open_experiment("grid", jobs=options.jobs)
    train, test = experiment.folds[0]
    with tempfile.TemporaryDirectory() as folder:
        save_model(train_model(experiment, options.recipe, train), Path(folder, "model"))
        model = load_model(Path(folder, "model"))

    test, credit = spread(test, options.clips), dict[str, list[int]]()
    paths = [clip.utterance.recording.path for clip in test]
    for number, clip in enumerate(tqdm(test)):
        for name, words in readings(model, paths[number], paths[number - 1], number):
            credit.setdefault(name, []).append(count_errors(clip.words, words).credit)
    print(f"{options.recipe}, trained on {len(train)} clips: accuracy on {len(test)} others, and its change")
    counts = [len(clip.words) for clip in test], [0] * len(test), list(map(str, paths))
    for name, earned in credit.items():
        change = estimate(np.subtract(earned, credit["as they were"]), *counts)
        print(
            "{:34}{:5.1f} {:+5.1f} ({:+.1f} to {:+.1f})".format(
                name, estimate(earned, *counts).value, *change
            )
        )


if __name__ == "__main__":
    main()
