"""Does a model read other encodings of a clip as it reads the clip? record_extras.py keeps the answer.

A model is trained on the training clips of GRID's first fold, and saved. The fold's test clips are
encoded again in several ways, with loss and in colour, and each file is transcribed from the lips alone. Then
their sound is spoilt in several ways, and they are transcribed with it.
"""

import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from joblib import Parallel, delayed
from scipy.io import wavfile

from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import RecordingError
from chavf_lib.experiments import Experiment, Result, train_model
from chavf_lib.experiments.experiment import Tested
from chavf_lib.features import add_noise
from chavf_lib.mouth import SAMPLE_RATE, read_audio
from chavf_lib.recognition import Model, load_model, save_model
from chavf_lib.recognition.audio_stream import add_voice

RATE = 25
JOINED = 40  # clips in a long take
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


def refilmed(
    edit: Callable[[np.ndarray, float], np.ndarray],
) -> Callable[[Path, list[np.ndarray], int], None]:
    """Make an encoding that first edits each image, given its seconds."""
    return lambda path, images, _: write_video(
        path, (edit(image, index / RATE) for index, image in enumerate(images)), rate=RATE, options=LOSSY
    )


def warped(image: np.ndarray, degrees: float = 0, zoom: float = 1) -> np.ndarray:
    size = image.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom)
    return cv2.warpAffine(image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def side_lit(image: np.ndarray, _: float) -> np.ndarray:
    light = np.interp(np.arange(image.shape[1]), [90, 250], [0.35, 1.1])[:, None]
    return np.clip(image * light, 0, 255).astype(np.uint8)


ENCODINGS = {
    "turned by 90, 180 or 270 degrees, with a tag": rotated,
    "30 fps": at_30,
    "a fifth of the frames dropped, times off by up to 8 ms": variable,
    "1080p": in_1080p,
    "tilted by 20 degrees": refilmed(lambda image, _: warped(image, 20)),
    "swaying by 8 degrees each way": refilmed(lambda image, time: warped(image, 8 * np.sin(np.pi * time))),
    "leaning in, until 30% larger": refilmed(lambda image, time: warped(image, zoom=1 + time / 10)),
    "lit from one side": refilmed(side_lit),
    "mirrored": refilmed(lambda image, _: image[:, ::-1].copy()),
}
SOUNDS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "with sound, clean": lambda sound, _: sound,
    "with sound, white noise at 15 dB": lambda sound, _: add_noise(sound, 15),
    "with sound, white noise at -5 dB": lambda sound, _: add_noise(sound, -5),
    "with sound, another sentence 10 dB softer": lambda sound, other: add_voice(sound, other, 10),
    "with sound, another sentence as loud": lambda sound, other: add_voice(sound, other, 0),
}


def hypotheses(model: Model, clip: Path, other: Path, number: int) -> Iterator[tuple[str, tuple[str, ...]]]:
    def read(path: Path, audio: bool = False) -> tuple[str, ...]:
        try:
            return tuple(model.transcribe(path, audio=audio).text.split())
        except RecordingError as error:
            print(f"{clip.name} as {path.name}: {error}, so its words count as deleted")
            return ()

    yield "as they were, lips only", read(clip)
    images = _images(clip)
    with tempfile.TemporaryDirectory() as folder:
        for index, (name, write) in enumerate(ENCODINGS.items()):
            write(path := Path(folder, f"{index}.mp4"), images, number)
            yield name, read(path)
        (copy := Path(folder, clip.name)).write_bytes(clip.read_bytes())
        for name, spoil in SOUNDS.items():
            wavfile.write(copy.with_suffix(".wav"), SAMPLE_RATE, spoil(read_audio(clip), read_audio(other)))
            yield name, read(copy, audio=True)


def reencoded(experiment: Experiment) -> dict[str, Result]:
    """Train `chavf` on the one fold of an experiment, and score each version of its test clips."""
    [(train, test)] = experiment.folds
    paths = [clip.utterance.recording.path for clip in test]
    with tempfile.TemporaryDirectory() as folder:
        save_model(train_model(experiment, "chavf", train), file := Path(folder, "model"))
        rows = Parallel(-1)(delayed(_versions)(file, path, paths[n - 1], n) for n, path in enumerate(paths))
        takes = Parallel(-1)(
            delayed(_joined)(file, paths[n : n + JOINED]) for n in range(0, len(paths), JOINED)
        )
    for row, words in zip(rows, chain(*takes), strict=True):
        row[f"joined {JOINED} to a video, lips only"] = words
    return {
        name: experiment.score(name, "gray", [Tested([row[name] for row in rows], 50, [])])
        for name in rows[0]
    }


def _versions(model: Path, clip: Path, other: Path, number: int) -> dict[str, tuple[str, ...]]:
    cv2.setNumThreads(1)
    return dict(hypotheses(load_model(model), clip, other, number))


def _joined(model: Path, clips: list[Path]) -> list[tuple[str, ...]]:
    """Transcribe the clips as one video, and give each the words whose middles lie in it."""
    cv2.setNumThreads(1)
    parts = list(map(_images, clips))
    with tempfile.TemporaryDirectory() as folder:
        write_video(take := Path(folder, "take.mp4"), chain(*parts), rate=RATE, options=LOSSY)
        words = load_model(model).transcribe(take).words
    owners = np.searchsorted(
        np.cumsum(list(map(len, parts)))[:-1] / RATE, [(w.start + w.end) / 2 for w in words]
    )
    return [
        tuple(w.word for w, owner in zip(words, owners, strict=True) if owner == n) for n in range(len(clips))
    ]


def _images(clip: Path) -> list[np.ndarray]:
    with av.open(clip) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
