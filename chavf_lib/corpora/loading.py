"""From a corpus's name to its utterances."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from chavf_lib.checks import one_of
from chavf_lib.corpora.corpus import Corpus, Request
from chavf_lib.corpora.manifest import manifest
from chavf_lib.errors import ChavfError
from chavf_lib.locations import data_folder


def load_corpus(
    name: str = "simulated",
    root: Path | str | None = None,
    *,
    part: str | None = None,
    speakers: Sequence[str] | None = None,
    simulated_speakers: int = 20,
) -> Corpus:
    """List a corpus, without decoding any of it.

    Parameters
    ----------
    root : its folder; by default `$CHAVF_DATA/<name>`
    part : such as "digits" or "phrases"; by default the manifest's first
    speakers : keep only these

    Examples
    --------
    >>> load_corpus("simulated", simulated_speakers=2).utterances[0].words
    ('zero', 'one', 'two', 'three')
    """
    entry = manifest()[one_of("corpus", name, manifest())]
    if entry.simulated and root is not None:
        raise ChavfError(f"the simulated corpus has no folder: name the corpus that {root} holds")
    folder = data_folder() / name if root is None else Path(root).expanduser().absolute()
    part = one_of(f"the part of {name}", part or next(iter(entry.parts)), entry.parts)
    module = import_module(f"chavf_lib.corpora.{name}")
    utterances, grammar, rejected = module.read(Request(folder, part, simulated_speakers))
    if not utterances:
        cause = "".join(f" ({file}: {reason})" for file, reason in list(rejected.items())[:1])
        raise ChavfError(f"{folder} holds no {part} of {entry.title}{cause}. {entry.how_to_get}")
    if speakers is not None:
        present = sorted({utterance.speaker for utterance in utterances})
        wanted = {one_of("a speaker", speaker, present) for speaker in speakers}
        utterances = [utterance for utterance in utterances if utterance.speaker in wanted]
    return Corpus(entry, part, utterances, grammar, rejected)
