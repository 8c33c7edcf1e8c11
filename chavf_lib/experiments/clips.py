"""Reading a corpus's recordings once, into the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chavf_lib.corpora import Corpus, Recording, Utterance
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import Stage, results, stage
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.features import HMM_RATE, add_noise, mfcc
from chavf_lib.mouth import SAMPLE_RATE, Mouth

SLACK = 0.5  # seconds by which any sound may be longer or shorter than its video


@dataclass(frozen=True)
class Clip:
    """A usable utterance. `key` is the fingerprint of its recording; `heard` says that it has sound."""

    utterance: Utterance
    key: str
    rate: float
    notes: tuple[str, ...]
    heard: bool

    @property
    def words(self) -> tuple[str, ...]:
        return self.utterance.words

    def mouth(self) -> Mouth:
        return _mouth(self.utterance.recording, self.key).result()

    def cepstra(self, snr: float | None = None) -> np.ndarray | None:
        """(T, 13) MFCCs, after adding white noise at `snr` decibels."""
        return _cepstra(self.utterance.recording, self.key, snr).result() if self.heard else None

    def stages(self) -> list[Stage[Any]]:
        """Those behind `mouth` and the clean `cepstra`."""
        recording = self.utterance.recording
        return [_mouth(recording, self.key), *[_cepstra(recording, self.key)] * self.heard]


def identities(clips: Sequence[Clip]) -> str:
    """All that a result can depend on in some clips, in a form that is quick to fingerprint."""
    return repr([(clip.key, clip.utterance.name, clip.utterance.speaker, clip.words) for clip in clips])


class Prepared(NamedTuple):
    """The usable utterances of a corpus, and the reason for each of the others."""

    clips: list[Clip]
    rejected: dict[str, str]

    @property
    def notes(self) -> list[str]:
        """What was wrong with the recordings that could be used."""
        return [f"{clip.utterance.name}: {note}" for clip in self.clips for note in clip.notes]


def prepare(corpus: Corpus, *, jobs: int | None = None) -> Prepared:
    """`survey` a corpus that must have something usable."""
    prepared = survey(corpus, jobs=jobs)
    if not prepared.clips:
        name, reason = next(iter(prepared.rejected.items()))
        raise ChavfError(f"none of the {len(prepared.rejected)} recordings can be used; {name}: {reason}")
    return prepared


def survey(corpus: Corpus, *, jobs: int | None = None) -> Prepared:
    """Crop every mouth and take the MFCCs of every sound. A bad recording is set aside, with its reason."""
    rejected = dict(corpus.rejected)
    unique: dict[str, Utterance] = {}
    for utterance in corpus.utterances:
        try:
            key = fingerprint(utterance.recording)
        except OSError as error:
            rejected[utterance.name] = f"{error.filename} cannot be opened ({error.strerror})"
            continue
        if unique.setdefault(key, utterance) is not utterance:  # one could be trained on, and one tested
            rejected[utterance.name] = f"it is a copy of {unique[key].name}"

    code = fingerprint(_survey)
    stages = [
        stage("clips", fingerprint(code, key, u.name), partial(_survey, u.recording, key))
        for key, u in unique.items()
    ]
    clips = []
    for (key, utterance), found in zip(
        unique.items(), results(stages, jobs, "Reading recordings"), strict=True
    ):
        if isinstance(found, str):
            rejected[utterance.name] = found
        else:
            clips.append(Clip(utterance, key, *found))
    return Prepared(clips, rejected)


def _survey(recording: Recording, key: str) -> tuple[float, tuple[str, ...], bool] | str:
    """A recording's frame rate, notes and whether it has sound; or why it cannot be used."""
    try:
        mouth = _mouth(recording, key).result()
    except RecordingError as error:
        _check_unchanged(recording, key)
        return str(error)
    try:
        cepstra = in_step(_cepstra(recording, key).result(), mouth)
    except RecordingError as error:
        _check_unchanged(recording, key)
        return mouth.rate, (*mouth.notes, f"its sound is not used: {error}"), False
    return mouth.rate, mouth.notes, cepstra is not None


def _check_unchanged(recording: Recording, key: str) -> None:
    """A recording is not to be rejected for good because this process does not see the same files."""
    try:
        if fingerprint(recording) != key:
            raise ChavfError("a recording changed while it was being read: run the command again")
    except OSError as error:
        raise ChavfError(f"a worker cannot open {error.filename} ({error.strerror})") from error


def in_step(cepstra: np.ndarray | None, mouth: Mouth) -> np.ndarray | None:
    """The cepstra, unless their length shows that they do not belong to these frames at this rate."""
    seen = mouth.times[-1] + 1 / mouth.rate
    if cepstra is not None and abs((heard := len(cepstra) / HMM_RATE) - seen) > max(SLACK, 0.1 * seen):
        raise RecordingError(f"it lasts {heard:.1f} s, and the video {seen:.1f} s")
    return cepstra


def cepstra_of(recording: Recording, snr: float | None = None) -> np.ndarray | None:
    sound = recording.audio()
    if sound is None or len(sound) < 0.1 * SAMPLE_RATE:
        return None
    return mfcc(sound if snr is None else add_noise(sound, snr))


def _mouth(recording: Recording, key: str) -> Stage[Mouth]:
    return stage("mouths", key, recording.mouth)


def _cepstra(recording: Recording, key: str, snr: float | None = None) -> Stage[np.ndarray | None]:
    return stage("cepstra", fingerprint(mfcc, key, snr), partial(cepstra_of, recording, snr))
