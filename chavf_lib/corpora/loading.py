"""From a corpus's name to its utterances."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from chavf_lib.checks import one_of
from chavf_lib.corpora.corpus import SHEETS, Corpus, Request
from chavf_lib.corpora.manifest import manifest
from chavf_lib.errors import ChavfError
from chavf_lib.locations import data_folder


def load_corpus(
    name: str = "simulated",
    root: Path | str | None = None,
    *,
    part: str | None = None,
    speakers: Sequence[str] | None = None,
    simulated_speakers: int = 24,
    lexicon: Path | None = None,
    boxes: Path | None = None,
    **settings: Any,
) -> Corpus:
    """List a corpus, without decoding any of it.

    Parameters
    ----------
    name : str
        A corpus of the `manifest`, such as "grid", or "folder" for your own recordings.
    root : Path or str, optional
        Its folder; by default ``$CHAVF_DATA/<name>``.
    part : str, optional
        Such as "digits" or "phrases"; by default the manifest's first that is on disk.
    speakers : sequence of str, optional
        Keep only these.
    simulated_speakers : int
        How many speakers the corpus "simulated" has.
    lexicon, boxes : Path, optional
        For phone recognition, a dictionary in CMU format and a sheet of corrected mouth boxes.
    **settings
        Those that the manifest lists for this corpus, among `icp` (False leaves head motion in the crops),
        `calibration` (a `StereoRig`) and `transcripts` (a file).

    Returns
    -------
    Corpus

    Raises
    ------
    ChavfError
        If the folder holds nothing usable. The message gives a cause, or says how to get the corpus.

    Examples
    --------
    >>> load_corpus("simulated", simulated_speakers=2).utterances[0].words
    ('zero', 'one', 'two', 'three')
    """
    entry = manifest()[one_of("corpus", name, manifest())]
    if entry.simulated and root is not None:
        raise ChavfError(f"the simulated corpus has no folder: name the corpus that {root} holds")
    folder = corpus_folder(name, root)
    if unknown := sorted(set(settings) - set(entry.settings)):
        raise ChavfError(f"the corpus {name} has no setting {unknown[0]}")
    parts = [one_of(f"the part of {name}", part, entry.parts)] if part else list(entry.parts)
    module = import_module(f"chavf_lib.corpora.{name.replace('-', '_')}")
    reasons: dict[str, str] = {}
    for tried in parts:
        found = module.read(Request(folder, tried, simulated_speakers, part_chosen=bool(part), **settings))
        if utterances := found.utterances:
            break
        reasons |= found.rejected
    else:
        hint = next((f"{file}: {reason}" for file, reason in reasons.items()), entry.how_to_get)
        raise ChavfError(f"{folder} holds no usable {' or '.join(parts)} of {entry.title}. {hint}")
    if speakers is not None:
        present = sorted({utterance.speaker for utterance in utterances})
        wanted = {one_of("a speaker", speaker, present) for speaker in speakers}
        utterances = [utterance for utterance in utterances if utterance.speaker in wanted]
    entry = replace(entry, **found.facts)
    return Corpus(entry, found.part or tried, utterances, found.grammar, found.rejected, lexicon, boxes)


def corpus_folder(name: str, root: Path | str | None = None) -> Path:
    """Where a corpus lies. A `root` may be a folder of corpora, whose files may look alike."""
    if root is None:
        return data_folder() / name
    folder = Path(root).expanduser().absolute()
    listed = any((folder / sheet).exists() for sheet in SHEETS)
    return folder / name if (folder / name).is_dir() and not listed else folder
