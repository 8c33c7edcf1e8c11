"""A corpus's recordings as training examples, whose mouths, sounds and features are kept in the cache."""

import errno
import uuid
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from chavf_lib.cache import ForeignCodeError, Stage, fingerprint, results
from chavf_lib.corpora import Corpus, Recording, Utterance
from chavf_lib.corpora.recordings.excerpt import Excerpt, decoded
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.user_features import StoredOutputs
from chavf_lib.features import add_noise
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.takes import Span
from chavf_lib.recognition.augmentation import augment
from chavf_lib.recognition.examples import Example, Feature, cepstra_of, check_in_step

#: The code that reading a recording may run. An edit to any other keeps the mouths, which are slow to make.
READING = ("checks", "mouth", "corpora", "features.audio", "recognition.examples", "experiments.clips")
#: The code that any stage may run.
CODE = ("checks", "simd", "mouth", "features", "reduction", "hmm", "recognition", "corpora", "experiments")


class Noise(NamedTuple):
    """Noise to add to a sound.

    Parameters
    ----------
    snr : float or None
        Decibels by which the sound is the louder. None adds no noise.
    colour : {"white", "pink"}
    """

    snr: float | None
    colour: str = "white"


@dataclass(frozen=True)
class Source:
    """A recording with its fingerprint, so that its files are hashed only once."""

    recording: Recording
    cache_key: str


@dataclass(frozen=True)
class Clip(Example):
    """A usable utterance of a corpus. `notes` says what was wrong with its recording."""

    utterance: Utterance
    source: Source
    rate: float = 0
    notes: tuple[str, ...] = ()
    has_sound: bool = True
    noise: Noise | None = None
    augmented: bool = False

    name = property(lambda self: self.utterance.name)
    speaker = property(lambda self: self.utterance.speaker)
    words = property(lambda self: self.utterance.words)

    @cached_property
    def cache_key(self) -> str:
        return repr((self.source.cache_key, self.name, self.speaker, self.words, self.noise, self.augmented))

    def in_noise(self, noise: Noise) -> Self:
        """Give the same clip with noise added to its sound."""
        return self if noise.snr is None else replace(self, noise=noise)

    def mouth(self) -> Mouth:
        return self.mouth_stage().result()

    def mouth_stage(self) -> Stage[Mouth]:
        if self.augmented:
            return Stage("mouths", _augmented_mouth, (self.source,), CODE)
        return Stage("mouths", _mouth, (self.source,), READING)

    def sound(self) -> np.ndarray | None:
        return _sound(self.source, self.noise) if self.has_sound else None

    def cepstra(self) -> np.ndarray | None:
        return (
            Stage("cepstra", _cepstra, (self.source, self.noise), READING).result()
            if self.has_sound
            else None
        )

    def extract(self, feature: Feature, stream: str, rate: float) -> np.ndarray:
        if isinstance(feature, StoredOutputs):
            return feature.read(self, stream)
        if stream == "audio":
            return super().extract(feature, stream, rate)
        arguments = self.source, self.augmented, feature, stream, rate
        return Stage("features", _extract, arguments, CODE).result()


class Prepared(NamedTuple):
    """The usable utterances of a corpus, and the reason for each of the others."""

    clips: list[Clip]
    rejected: dict[str, str]

    @property
    def notes(self) -> list[str]:
        """What was wrong with the recordings that could be used."""
        return [f"{clip.name}: {note}" for clip in self.clips for note in clip.notes]


def prepare(corpus: Corpus, *, jobs: int | None = None) -> Prepared:
    """Run `survey` on a corpus that must have something usable."""
    prepared = survey(corpus, jobs=jobs)
    if not prepared.clips:
        name, reason = next(iter(prepared.rejected.items()))
        raise ChavfError(f"none of the {len(prepared.rejected)} recordings can be used; {name}: {reason}")
    return prepared


def survey(corpus: Corpus, *, jobs: int | None = None) -> Prepared:
    """Crop every mouth and take the MFCCs of every sound. A bad recording is set aside, with its reason."""
    rejected, groups = dict(corpus.rejected), defaultdict[str, list[Clip]](list)
    hashed = cache(fingerprint)
    for utterance in corpus.utterances:
        recording = utterance.recording
        try:
            key = hashed(recording.take) if isinstance(recording, Excerpt) else fingerprint(recording)
        except OSError as error:
            rejected[utterance.name] = f"{_file_name(error)} cannot be opened ({error.strerror})"
            continue
        except ForeignCodeError:  # a user's own kind of recording is read afresh by each experiment
            key = f"own {uuid.uuid4().hex}"
        start, end = span = _span(recording)
        shared = (
            c for c in groups[key] if start < (own := _span(c.source.recording)).end and own.start < end
        )
        if twin := next(shared, None):  # or one could be trained on, and the other tested
            rejected[utterance.name] = f"it is a copy of {twin.name}"
        else:
            source = Source(recording, f"{key} {span}" if isinstance(recording, Excerpt) else key)
            groups[key].append(Clip(utterance, source))

    takes = [sorted(group, key=lambda clip: _span(clip.source.recording)) for group in groups.values()]
    stages = [Stage("clips", _survey_take, ({c.name: c.source for c in take},), READING) for take in takes]
    clips = {}
    for take, surveys in zip(takes, results(stages, jobs, "Reading recordings"), strict=True):
        for clip, found in zip(take, surveys, strict=True):
            if isinstance(found, str):
                rejected[clip.name] = found
            else:
                clips[id(clip.utterance)] = replace(clip, **found)
    return Prepared([clips.pop(id(u)) for u in corpus.utterances if id(u) in clips], rejected)


def _span(recording: Recording) -> Span:
    return recording.span if isinstance(recording, Excerpt) else Span()


def _survey_take(sources: dict[str, Source]) -> list[dict[str, Any] | str]:
    """Survey a clip, or the excerpts of a take, whose mouths and sounds reach the cache in one decoding."""
    name, first = next(iter(sources.items()))
    excerpts = [source.recording for source in sources.values() if isinstance(source.recording, Excerpt)]
    at_hand = zip(sources.items(), decoded(excerpts) if excerpts else [first.recording], strict=True)
    found = [_survey(replace(source, recording=recording), own) for (own, source), recording in at_hand]
    if any(isinstance(one, str) or one["notes"] for one in found):
        _check_unchanged(excerpts[0].take if excerpts else first.recording, first.cache_key, name)
    return found


def _survey(source: Source, name: str) -> dict[str, Any] | str:
    """Find a recording's frame rate, its notes and whether it has sound; or why it cannot be used."""
    clip, found = _bare(source), dict[str, Any]()
    try:
        mouth = clip.mouth()
        found = {"rate": mouth.rate, "notes": mouth.notes, "has_sound": False}
        check_in_step(replace(clip, rate=mouth.rate))
        return found | {"has_sound": clip.cepstra() is not None}
    except (RecordingError, MemoryError, cv2.error) as error:
        _check_own_fault(name, error)
        return (
            found | {"notes": (*found["notes"], f"its sound is not used: {error}")} if found else str(error)
        )


def _check_own_fault(name: str, error: BaseException) -> None:
    """A rejection is stored, so it must be due to the recording, and not to the state of this machine."""
    cause: BaseException | None = error
    while cause:
        exhausted = getattr(cause, "errno", None) in (errno.ENOMEM, errno.EMFILE, errno.ENFILE)
        if exhausted or isinstance(cause, MemoryError) or getattr(cause, "code", None) == cv2.Error.StsNoMem:
            raise ChavfError(
                f"{name}: the machine ran out of memory while reading it: try --jobs 1"
            ) from error
        cause = cause.__cause__ or cause.__context__
    if not isinstance(error, RecordingError):
        raise error


def _check_unchanged(recording: Recording, key: str, name: str) -> None:
    """A fault is stored under the `key` that the files had at the start, so they must still have it."""
    try:
        if not key.startswith("own") and not key.startswith(fingerprint(recording)):
            raise ChavfError(f"{name} changed while it was being read: run the command again")
    except OSError as failure:
        raise ChavfError(f"a worker cannot open {failure.filename} ({failure.strerror})") from failure


def _file_name(error: OSError) -> str:
    return str(error.filename).replace("\\", "/").rpartition("/")[2]


def _bare(source: Source, augmented: bool = False) -> Clip:
    """Make a clip without words, for the stages that depend on the recording alone."""
    return Clip(Utterance("", "", (), source.recording), source, augmented=augmented)


def _mouth(source: Source) -> Mouth:
    return source.recording.mouth()


def _augmented_mouth(source: Source) -> Mouth:
    return augment(_bare(source).mouth())


def _audio(source: Source) -> np.ndarray | None:
    return source.recording.audio()


def _sound(source: Source, noise: Noise | None) -> np.ndarray | None:
    kept = isinstance(source.recording, Excerpt)  # or its whole take would be decoded for each use
    sound = Stage("sounds", _audio, (source,), READING).result() if kept else _audio(source)
    if sound is None or noise is None or noise.snr is None:
        return sound
    return add_noise(sound, noise.snr, colour=noise.colour)


def _cepstra(source: Source, noise: Noise | None) -> np.ndarray | None:
    return cepstra_of(_sound(source, noise))


def _extract(source: Source, augmented: bool, feature: Feature, stream: str, rate: float) -> np.ndarray:
    return Example.extract(_bare(source, augmented), feature, stream, rate)
