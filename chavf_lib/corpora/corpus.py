"""What every corpus is made of."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from chavf_lib.corpora.manifest import Entry
from chavf_lib.hmm import Grammar
from chavf_lib.mouth import Mouth
from chavf_lib.mouth.depth.cameras import Camera, StereoRig

SHEETS = ("corpus.csv", "corpus.xlsx")  # the names of a user's list of clips


class Recording(Protocol):
    """The source of one utterance's mouth and sound, which reads nothing until it is asked.

    It is a frozen dataclass whose fields are plain values and paths of files, so that the cache can know it
    by those values and by the files' contents. `chavf_lib.corpora.recordings` has one for each kind of file.
    """

    @property
    def cropped(self) -> bool:
        """Whether it came as mouth crops, without the rest of the face."""

    @property
    def camera(self) -> Camera | None:
        """The camera that `frames` with depth were seen through."""

    def frames(self) -> Iterable[tuple]:
        """The whole pictures, as (seconds, gray), or as `Frame`s where there is depth."""

    def mouth(self) -> Mouth:
        """The mouth crops. Raises `RecordingError`, with the cause, if there are none to be had."""

    def audio(self) -> np.ndarray | None:
        """The sound as (samples,) float32 at 16 kHz from the first frame on, or None if there is none."""


@dataclass(frozen=True)
class Utterance:
    """One recording and what is said in it.

    Attributes
    ----------
    name : str
        Unique in its corpus. It is shown in reports and kept in models, so it is never an absolute path.
    speaker : str
        Who says it.
    words : tuple of str
        What is said, in lower case. A phrase that is recognised as a whole is one word with spaces in it.
    recording : Recording
        Where the mouth and the sound come from.
    repetition : int or None
        Which of the speaker's takes of these words it is, from 1.
    word_times : tuple of (float, float), or None
        The corpus's own start and end of each word, in seconds. They only serve to check alignments.
    split : {"train", "dev", "test"} or None
        Its part of the corpus's own division, if there is one.

    Examples
    --------
    >>> from chavf_lib.corpora.recordings.faces import FaceVideo
    >>> Utterance("ann/1.mp4", "ann", ("four", "two"), FaceVideo(Path("ann/1.mp4")), split="test").words
    ('four', 'two')
    """

    name: str
    speaker: str
    words: tuple[str, ...]
    recording: Recording
    repetition: int | None = None
    word_times: tuple[tuple[float, float], ...] | None = None
    split: str | None = None


class Request(NamedTuple):
    """What the function `read` of a corpus's module is asked to list.

    Attributes
    ----------
    root : Path
        The corpus's folder, which may be missing or empty.
    part : str
        One of the parts in the manifest.
    simulated_speakers : int
        How many speakers the simulator makes.
    icp, calibration, transcripts
        The settings that `load_corpus` describes.
    part_chosen : bool
        Whether the user chose the part. Otherwise it is only the next to try.
    """

    root: Path
    part: str
    simulated_speakers: int
    icp: bool = True
    calibration: StereoRig | None = None
    transcripts: Path | None = None
    part_chosen: bool = False


class Listing(NamedTuple):
    """What the function `read` of a corpus's module has found.

    Attributes
    ----------
    utterances : list of Utterance
        Empty if the root does not hold the part.
    grammar : Grammar
        What may be said.
    rejected : mapping of str to str
        The reason for each file that was left out, by its name. Neither holds an absolute path.
    part : str or None
        The part that the files turned out to be, where only they can tell.
    facts : mapping
        Fields of the manifest's `Entry` that the files overrule.
    """

    utterances: list[Utterance]
    grammar: Grammar
    rejected: Mapping[str, str] = {}
    part: str | None = None
    facts: Mapping[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Corpus:
    """The utterances of a corpus, as `load_corpus` lists them.

    Attributes
    ----------
    entry : Entry
        The facts about it, such as its streams, protocols and licence.
    part : str
        Which of its parts this is, such as "digits" or "phrases".
    utterances : list of Utterance
        None has been decoded, so some may still prove unusable.
    grammar : Grammar
        What may be said.
    rejected : mapping of str to str
        The reason for each file or row that was left out, by its name.
    lexicon, boxes : Path or None
        The user's pronouncing dictionary and corrected mouth boxes, for phone recognition.

    Examples
    --------
    >>> from chavf_lib.corpora import load_corpus
    >>> corpus = load_corpus("simulated", simulated_speakers=2)
    >>> corpus.part, corpus.speakers, len(corpus.utterances)
    ('digits', ['sim000', 'sim001'], 24)
    """

    entry: Entry
    part: str
    utterances: list[Utterance] = field(repr=False)
    grammar: Grammar = field(repr=False)
    rejected: Mapping[str, str] = field(default_factory=dict, repr=False)
    lexicon: Path | None = None
    boxes: Path | None = None

    @property
    def speakers(self) -> list[str]:
        """The names of the speakers, sorted."""
        return sorted({utterance.speaker for utterance in self.utterances})

    @property
    def has_depth(self) -> bool:
        """Whether its mouths come with depth."""
        return "depth" in self.entry.streams

    @property
    def states(self) -> int | None:
        """The size of every word's HMM, where the manifest fixes it."""
        return self.entry.parts[self.part].get("states")


def files_under(root: Path) -> Iterator[Path]:
    """Every file below `root` in a fixed order, apart from the litter of archives and file managers."""
    for folder, folders, files in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))
