"""What a report was made from: code, packages, seeds and data."""

import dataclasses
import hashlib
import json
import platform
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tqdm import tqdm

from chavf_lib import __version__
from chavf_lib.corpora import Corpus
from chavf_lib.recognition.validation import SEED

PACKAGE = Path(__file__).parents[1]


def provenance(corpus: Corpus, parameters: dict[str, Any]) -> dict[str, Any]:
    """Collect all that `run.json` says of a run, apart from its notebooks."""
    transcripts = json.dumps([(utterance.name, utterance.words) for utterance in corpus.utterances])
    packages = {found.name: found.version for found in reversed([*distributions()])}  # the first on the path
    return {
        "chavf": __version__,
        **revision(),
        "parameters": parameters,
        "corpus": {
            "title": corpus.entry.title,
            "simulated": corpus.entry.simulated,
            "part": corpus.part,
            "speakers": len(corpus.speakers),
            "utterances": len(corpus.utterances),
        },
        "seeds": {"folds": SEED, "simulator": 0},
        "checksums": {
            "recordings": checksums(corpus),
            "transcripts": hashlib.sha256(transcripts.encode()).hexdigest(),
            "config": parameters["config"] and _sha256(Path(parameters["config"])).hex(),
        },
        "versions": {"python": platform.python_version(), **dict(sorted(packages.items(), key=str))},
        "platform": platform.platform(),
    }


def revision(package: Path = PACKAGE) -> dict[str, Any]:
    """Find the commit that chavf runs from, in its checkout or from pip. It is None if unknown."""
    if (package.parent / ".git").exists() and shutil.which("git"):
        commit = _git(package.parent, "rev-parse", "--verify", "HEAD") or None
        return {
            "commit": commit,
            "dirty": commit and bool(_git(package.parent, "status", "--porcelain", "--", ":!recorded")),
        }
    for installed in distributions(name="chavf", path=[str(package.parent)]):
        if source := json.loads(installed.read_text("direct_url.json") or "{}").get("vcs_info"):
            return {"commit": source["commit_id"], "dirty": False}
    return {"commit": None, "dirty": None}


def checksums(corpus: Corpus) -> dict[str, str]:
    """Give for each speaker the SHA-256 of the SHA-256 digests of their files, in the corpus's order."""
    digests: dict[str, bytes] = defaultdict(bytes)
    sha256 = cache(_sha256)  # many utterances may lie in one take
    for utterance in tqdm(corpus.utterances, "Checksums", leave=False, delay=2):
        for path in paths_in(utterance.recording):
            with suppress(OSError):  # the experiment rejects that recording, and says why
                digests[utterance.speaker] += sha256(path)
    return {speaker: hashlib.sha256(joined).hexdigest() for speaker, joined in digests.items()}


def paths_in(value: object) -> Iterator[Path]:
    """Find the files that a recording, or a whole corpus, refers to."""
    if isinstance(value, Path):
        yield value
    elif dataclasses.is_dataclass(value):
        yield from paths_in(tuple(getattr(value, field.name) for field in dataclasses.fields(value)))
    elif isinstance(value, tuple | list):
        for item in value:
            yield from paths_in(item)


def _sha256(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True).stdout.decode(errors="replace").strip()
