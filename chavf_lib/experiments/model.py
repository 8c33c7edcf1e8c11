"""A trained lip reader together with all else that it takes to transcribe a user's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chavf_lib.corpora import avletters
from chavf_lib.corpora.clip_files import gray_clip
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.corpora.recordings.precropped import MouthMatrix, Precropped
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import compute
from chavf_lib.experiments.clips import Clip, cepstra_of, in_step
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.hearing import Hearing, train_hearing
from chavf_lib.experiments.reader import LipReader, Reader
from chavf_lib.experiments.recipes import AUDIO, Recipe, named_recipe
from chavf_lib.experiments.wear import steadied, worn
from chavf_lib.features import HMM_RATE
from chavf_lib.mouth import Mouth, detect_face, find_mouth
from chavf_lib.mouth.tracking import Frames

GLANCE = 8  # frames between the looks for a face, in a clip that may show only a mouth


class Word(NamedTuple):
    """Times are seconds from the first frame; None from a reader that takes a clip as a whole."""

    word: str
    start: float | None = None
    end: float | None = None


class Transcript(NamedTuple):
    """`audio_weight` is 0 where only the lips were read. `notes` says what was wrong with the clip."""

    words: list[Word]
    audio_weight: float
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(word for word, _, _ in self.words)


@dataclass(frozen=True, eq=False)
class Model:
    """What a model file holds. `cropped` says that some training clips showed only the mouth."""

    reader: Reader
    cropped: bool = False
    hearing: Hearing | None = None

    def transcribe(
        self, path: Path | str, *, audio: bool = False, cropped: bool = False, rate: float | None = None
    ) -> Transcript:
        """Read a video file or a folder of frames. Raises `RecordingError` if it cannot be used.

        Parameters
        ----------
        audio : use the sound too: that of a `.wav` file of the same name, or else the video's own
        cropped : the clip shows only the mouth. A model trained on such clips assumes so if it sees no face
        rate : frames a second of a folder; by default the training clips'
        """
        reader, hearing = self.reader, self.hearing if audio else None
        if audio and not hearing:
            raise ChavfError("this model has no audio HMMs, so it can read only the lips")
        path = Path(path).absolute()
        mouth = steadied(self._mouth(path, cropped, rate or reader.rate), reader.rate)
        views, notes = reader.views(mouth), mouth.notes
        if not isinstance(reader, LipReader):
            return Transcript(list(map(Word, reader.words(views))), 0.0, notes)
        try:
            cepstra = _cepstra(path, mouth) if hearing else None
        except RecordingError as error:
            cepstra, notes = None, (*notes, f"only the lips were read, as its sound cannot be used: {error}")
        if hearing and cepstra is not None:
            found, weight = hearing.read(reader, views, cepstra), hearing.weight(cepstra)
        else:
            found, weight = reader.read(mouth), 0.0
        words = [Word(unit, start / HMM_RATE, end / HMM_RATE) for start, end, unit in found.word_segments]
        return Transcript(words, weight, notes)

    def _mouth(self, path: Path, cropped: bool, rate: float) -> Mouth:
        if path.suffix.lower() == ".mat":
            return MouthMatrix(path, avletters.SIZE, avletters.RATE).mouth()
        frames = gray_clip(path, rate, cropped=False).frames()
        if cropped or (self.cropped and not _shows_face(frames)):
            return gray_clip(path, rate, cropped=True).mouth()
        mouth = find_mouth(frames, width=self.reader.crop_width)
        return replace(mouth, notes=mouth.notes + getattr(frames, "notes", ()))


def train_model(experiment: Experiment, recipe: Recipe | str, clips: Sequence[Clip] | None = None) -> Model:
    """Fit a recipe to the gray video of some prepared clips, by default all, and to any sound.

    A worn copy of each clip is trained on too.
    """
    recipe, clips = named_recipe(recipe).on("gray"), experiment.prepared.clips if clips is None else clips
    plan, both, hearing, notes = experiment.plan(recipe), [*clips, *map(worn, clips)], None, []
    compute([item for clip in both for item in clip.stages()], experiment.jobs, "Wearing copies")
    if plan.has_hmms and not experiment.lacks(AUDIO):
        try:
            hearing = train_hearing(experiment, recipe, both)  # which trains the lips beside the sound
        except ChavfError as error:
            notes.append(f"the model cannot use sound: {error}")
    reader = experiment.train(recipe, both)
    reader = replace(reader, notes=(*reader.notes, *notes))
    return Model(reader, any(isinstance(clip.utterance.recording, Precropped) for clip in clips), hearing)


def _shows_face(frames: Frames) -> bool:
    found = [detect_face(image) is not None for _, image in islice(frames, 0, None, GLANCE)]
    return 4 * sum(found) > len(found)


def _cepstra(path: Path, mouth: Mouth) -> np.ndarray:
    beside = path.with_name(f"{path.name if path.is_dir() else path.stem}.wav")
    source = beside if beside.is_file() else path
    if source.is_dir() or (cepstra := in_step(cepstra_of(FaceVideo(source)), mouth)) is None:
        raise RecordingError("there is none")
    return cepstra
