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
    """A frozen dataclass that can give a mouth and a sound.

    The cache knows a recording by its class's source and its fields; a `Path` field, by the file's content.
    """

    @property
    def cropped(self) -> bool:
        """Whether it came as mouth crops, without the rest of the face."""

    @property
    def camera(self) -> Camera | None:
        """The camera that `frames` with depth were seen through."""

    def frames(self) -> Iterable[tuple]:
        """The whole pictures, as (seconds, gray), or as `Frame`s where there is depth."""

    def mouth(self) -> Mouth: ...

    def audio(self) -> np.ndarray | None:
        """16 kHz mono from the first video frame on, or None."""


@dataclass(frozen=True)
class Utterance:
    """One recording and what is said in it.

    `word_times` are the corpus's own (start, end) seconds for each word, if it has them. They serve to check
    alignments; nothing is trained on them.
    """

    name: str
    speaker: str
    words: tuple[str, ...]
    recording: Recording
    repetition: int | None = None
    word_times: tuple[tuple[float, float], ...] | None = None
    split: str | None = None


class Request(NamedTuple):
    """What a corpus module's `read` is asked for."""

    root: Path
    part: str
    simulated_speakers: int
    icp: bool = True
    calibration: StereoRig | None = None
    transcripts: Path | None = None
    part_chosen: bool = False  # by the user, and not as the next to try


class Listing(NamedTuple):
    """What it answers. `rejected` gives the reason for each file that was left out.

    Where only the files can tell, it gives the `part` that they are, and `facts` in place of the manifest's.
    """

    utterances: list[Utterance]
    grammar: Grammar
    rejected: Mapping[str, str] = {}
    part: str | None = None
    facts: Mapping[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Corpus:
    """`lexicon` and `boxes` are the user's files for phone recognition, which docs/phones.md describes."""

    entry: Entry
    part: str
    utterances: list[Utterance] = field(repr=False)
    grammar: Grammar = field(repr=False)
    rejected: Mapping[str, str] = field(default_factory=dict, repr=False)
    lexicon: Path | None = None
    boxes: Path | None = None

    @property
    def speakers(self) -> list[str]:
        return sorted({utterance.speaker for utterance in self.utterances})

    @property
    def has_depth(self) -> bool:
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
