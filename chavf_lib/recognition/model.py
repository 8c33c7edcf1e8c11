"""A fitted lip reader, with all else that it takes to transcribe a user's files."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import HMM_RATE
from chavf_lib.mouth import Mouth, detect_face, find_mouth, read_audio
from chavf_lib.mouth.clips import is_array, open_frames, resize_mouth
from chavf_lib.mouth.cropping import CROP_WIDTH
from chavf_lib.mouth.tracking import Frames
from chavf_lib.recognition.audio_stream import AudioStream
from chavf_lib.recognition.examples import ArrayExample, check_in_step
from chavf_lib.recognition.reader import LipReader

LOOK_EVERY = 8  # frames between the looks for a face, in a clip that may show only a mouth


class Word(NamedTuple):
    """A word, with its seconds from the first frame; None from a reader that takes a clip as a whole."""

    word: str
    start: float | None = None
    end: float | None = None


class Transcript(NamedTuple):
    """The words of a clip, the weight that its sound had in them, and notes on what was wrong with it."""

    words: list[Word]
    audio_weight: float
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(word for word, _, _ in self.words)


@dataclass(frozen=True, eq=False)
class Model:
    """What a model file holds: a fitted reader, and how to cut new video as its training clips were cut.

    Parameters
    ----------
    reader : LipReader
    cropped : bool
        Whether some training clips showed only the mouth.
    audio : AudioStream, optional
        Audio HMMs with their stream weights.
    crop_width : float
        The side of a mouth crop, as a share of the face box.
    corpus : str
        The name of the corpus that it was trained on.
    """

    reader: LipReader
    cropped: bool = False
    audio: AudioStream | None = None
    crop_width: float = CROP_WIDTH
    corpus: str = "arrays"

    def transcribe(
        self, path: Path | str, *, audio: bool = False, cropped: bool = False, rate: float | None = None
    ) -> Transcript:
        """Read the words in a clip. Raises `RecordingError` if the clip cannot be used.

        Parameters
        ----------
        path : Path or str
            A video file, a folder of numbered images, or an array in a .npy, .npz or .mat file.
        audio : bool
            Use the sound too: that of a .wav file of the same name, or else the video's own.
        cropped : bool
            The clip shows only the mouth. Where no face is seen, that is assumed of an array, and of any
            clip if the model was trained on such clips.
        rate : float, optional
            Frames a second of a folder or an array; by default, that of the training clips.
        """
        if audio and not self.audio:
            raise ChavfError("this model has no audio HMMs, so it can read only the lips")
        reader, path = self.reader, Path(path).absolute()
        mouth = resample_smoothly(
            self._mouth(path, cropped, reader.rate if rate is None else rate), reader.rate
        )
        example, notes, weight = ArrayExample(mouth, reader.rate), mouth.notes, 0.0
        if not reader.recogniser_.has_hmms(reader.grammar_):
            return Transcript(
                list(map(Word, reader.recogniser_.recognise(reader.track(example)))), weight, notes
            )
        try:
            example = _with_sound(example, path) if audio else example
        except RecordingError as error:
            notes = (*notes, f"only the lips were read, as its sound cannot be used: {error}")
        if self.audio and example.has_sound:
            found, weight = self.audio.decode(reader, example)
        else:
            found = reader.hmm_recogniser().decode(reader.track(example))
        words = [Word(unit, start / HMM_RATE, end / HMM_RATE) for start, end, unit in found.word_segments]
        return Transcript(words, weight, notes)

    def _mouth(self, path: Path, cropped: bool, rate: float) -> Mouth:
        frames = open_frames(path, rate)
        if cropped or ((self.cropped or is_array(path)) and not _shows_face(frames)):
            return resize_mouth(frames)
        mouth = find_mouth(frames, width=self.crop_width)
        return replace(mouth, notes=tuple(dict.fromkeys(mouth.notes + getattr(frames, "notes", ()))))


def resample_smoothly(mouth: Mouth, rate: float) -> Mouth:
    """Bring gray crops to a steady `rate` by cubic splines, which flatten movement less than blending."""
    if (blended := mouth.at_rate(rate)) is mouth:
        return mouth
    from scipy.interpolate import CubicSpline  # which is slow to import, and most clips do not need

    curve = CubicSpline(mouth.times, mouth.gray)(np.minimum(blended.times, mouth.times[-1]))
    within = np.clip(curve, mouth.gray.min(axis=0), mouth.gray.max(axis=0))
    return replace(blended, gray=np.rint(within).astype(np.uint8))


def _shows_face(frames: Frames) -> bool:
    found = [detect_face(image) is not None for _, image in islice(frames, 0, None, LOOK_EVERY)]
    return 4 * sum(found) > len(found)


def _with_sound(example: ArrayExample, path: Path) -> ArrayExample:
    beside = path.with_name(f"{path.name if path.is_dir() else path.stem}.wav")
    source = beside if beside.is_file() else path
    heard = replace(example, samples=None if source.is_dir() or is_array(source) else read_audio(source))
    if not heard.has_sound:
        raise RecordingError("there is none")
    check_in_step(heard)
    return heard
