"""A fitted lip reader, with all else that it takes to transcribe a user's files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.features import HMM_RATE
from chavf_lib.hmm import TooShortError
from chavf_lib.mouth import Mouth, find_mouth
from chavf_lib.mouth.clips import is_array, open_frames, resize_mouth
from chavf_lib.mouth.cropping import CROP_WIDTH
from chavf_lib.mouth.endpoints import heard_utterances, seen_utterances
from chavf_lib.mouth.losses import MAX_SECONDS, MAX_TAKE, TooLongError
from chavf_lib.mouth.take_mouth import TakeMouth, shows_face
from chavf_lib.mouth.takes import Soundtrack, Span
from chavf_lib.mouth.tracking import Frames
from chavf_lib.recognition.audio_stream import AudioStream
from chavf_lib.recognition.examples import SLACK, ArrayExample
from chavf_lib.recognition.reader import LipReader
from chavf_lib.recognition.sentences import SHORTEST_PAUSE, Part, has_sentences, whole_sentences

SHORT_CLIP = 10  # seconds up to which a clip is read as a whole, unless a grammar tells its sentences apart
ONE_SENTENCE = 5  # seconds up to which it is read as a whole even then


class Word(NamedTuple):
    """A word, with its seconds from the first frame; None from a reader that takes a clip as a whole."""

    word: str
    start: float | None = None
    end: float | None = None


class Transcript(NamedTuple):
    """The words of an utterance, the weight that its sound had in them, and notes on what was wrong.

    `start` and `end` are the seconds, from the clip's first frame, between which it was read.
    """

    words: list[Word]
    audio_weight: float
    notes: tuple[str, ...]
    start: float
    end: float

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
        """Read all the words in a clip of up to an hour. Raises `RecordingError` if the clip cannot be used.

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

        Returns
        -------
        Transcript
            The words of all its `utterances`, one after the other.
        """
        found = self.utterances(path, audio=audio, cropped=cropped, rate=rate)
        words, notes = [word for one in found for word in one.words], [n for one in found for n in one.notes]
        weight = sum(one.audio_weight for one in found) / len(found)
        return Transcript(words, weight, tuple(notes), found[0].start, found[-1].end)

    def utterances(
        self, path: Path | str, *, audio: bool = False, cropped: bool = False, rate: float | None = None
    ) -> list[Transcript]:
        """Read each utterance of a clip or a long take.

        Parameters
        ----------
        path, audio, cropped, rate
            As for `transcribe`. With `audio`, the pauses are found in the sound, and otherwise in the lips.

        Returns
        -------
        list of Transcript
            At least one. The first also has the notes on the whole take.
        """
        if audio and not self.audio:
            raise ChavfError("this model has no audio HMMs, so it can read only the lips")
        path, given, rate = Path(path).absolute(), rate, self.reader.rate if rate is None else rate
        crop = partial(self._mouth, cropped=cropped, may_be_cropped=self.cropped or is_array(path))
        try:
            take = TakeMouth(open_frames(path, rate, SHORT_CLIP), crop, whole=True)
        except TooLongError:
            take = TakeMouth(open_frames(path, rate, MAX_TAKE), crop)
        sound, notes, own = None, take.notes, 1 / np.median(np.diff(take.times))
        if given and not path.is_dir() and abs(own / given - 1) > 0.03:
            notes = (*notes, f"the file's own {own:.3g} frames a second are used, and not {given:g}")
        try:
            sound = _sound(path, take.seconds) if audio else None
        except RecordingError as error:
            notes = (*notes, f"only the lips were read, as its sound cannot be used: {error}")
        found, fault = [], None
        for part in self._parts(take, sound):
            try:
                found.append(self._read(part))
            except TooShortError as error:  # One brief movement must not spoil a take.
                fault = error
                start, end = part.span
                notes = (*notes, f"from {start:.1f} to {end:.1f} s nothing was read: {error}")
        if fault and not found:
            raise fault
        return [found[0]._replace(notes=notes), *found[1:]]

    def _parts(self, take: TakeMouth, sound: Soundtrack | None) -> Iterator[Part]:
        """Cut a take into its utterances. A short clip that has only one is left whole."""
        reader, cut = self.reader, partial(self._part, take, sound)
        grammatical = has_sentences(reader.grammar_) and reader.recogniser_.has_hmms(reader.grammar_)
        spans = []
        if take.times[-1] > (ONE_SENTENCE if grammatical else SHORT_CLIP):
            pause = SHORTEST_PAUSE if grammatical else None
            heard = heard_utterances(sound, pause) if sound else []
            spans = heard or seen_utterances(take.times, take.movement, pause)
            spans = [span for span in spans if np.ptp(np.searchsorted(take.times, span)) > 2]
        if not spans and take.seconds > MAX_SECONDS:
            raise RecordingError("no utterance was found in it: the lips must move, and rest in between")
        parts = whole_sentences(reader, spans, cut) if grammatical else map(cut, spans)
        first = list(islice(parts, 2))
        if not first or (len(first) == 1 and take.times[-1] <= SHORT_CLIP):
            first = [cut(Span())]
        return chain(first, parts)

    def _part(self, take: TakeMouth, sound: Soundtrack | None, span: Span) -> Part:
        mouth, rate = take.within(span), self.reader.rate
        start, end = float(mouth.times[0]), float(mouth.times[-1] + 1 / mouth.rate)
        samples = sound.within(span if span == Span() else Span(start, end)) if sound else None
        example = ArrayExample(
            resample_smoothly(replace(mouth, times=mouth.times - start), rate), rate, samples
        )
        return Part(Span(start, end), example, self.reader.track(example))

    def _read(self, part: Part) -> Transcript:
        reader, weight, (start, end) = self.reader, 0.0, part.span
        if not reader.recogniser_.has_hmms(reader.grammar_):
            words = list(map(Word, reader.recogniser_.recognise(part.track)))
        else:
            if self.audio and part.example.has_sound:
                found, weight = self.audio.decode(reader, part.example)
            else:
                found = reader.hmm_recogniser().decode(part.track)
            words = [
                Word(unit, *(round(start + frame / HMM_RATE, 3) for frame in frames))
                for *frames, unit in found.word_segments
            ]
        return Transcript(words, weight, (), round(start, 3), round(end, 3))

    def _mouth(self, frames: Frames, cropped: bool, may_be_cropped: bool) -> Mouth:
        if cropped or (may_be_cropped and not shows_face(frames)):
            return resize_mouth(frames)
        return find_mouth(frames, width=self.crop_width)


def resample_smoothly(mouth: Mouth, rate: float) -> Mouth:
    """Bring gray crops to a steady `rate` by cubic splines, which flatten movement less than blending."""
    if (blended := mouth.at_rate(rate)) is mouth:
        return mouth
    from scipy.interpolate import CubicSpline  # which is slow to import, and most clips do not need

    curve = CubicSpline(mouth.times, mouth.gray)(np.minimum(blended.times, mouth.times[-1]))
    within = np.clip(curve, mouth.gray.min(axis=0), mouth.gray.max(axis=0))
    return replace(blended, gray=np.rint(within).astype(np.uint8))


def _sound(path: Path, seconds: float) -> Soundtrack:
    """Open the sound of a clip that lasts so many seconds, or say why it has none that can be used."""
    beside = path.with_name(f"{path.name if path.is_dir() else path.stem}.wav")
    source = beside if beside.is_file() else path
    sound = None if source.is_dir() or is_array(source) else Soundtrack(source)
    if sound is None or sound.seconds < 0.1 or not any(piece.any() for piece in sound):
        raise RecordingError("there is none")
    if abs(sound.seconds - seconds) > max(SLACK, 0.1 * min(seconds, MAX_SECONDS)):
        raise RecordingError(f"it lasts {sound.seconds:.1f} s, and the video {seconds:.1f} s")
    return sound
