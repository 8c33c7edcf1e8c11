"""The facts about each corpus, from `data_manifest.yaml`."""

from dataclasses import dataclass, field
from functools import cache

import yaml

from chavf_lib.locations import shipped


@dataclass(frozen=True)
class Entry:
    """The facts about one corpus. The head of `data_manifest.yaml` explains the fields."""

    name: str
    title: str
    streams: list[str]
    parts: dict[str, dict[str, int]]
    protocols: list[str]
    crop_width: float
    licence: str
    citation: str
    source: str
    size: str
    tests: str
    simulated: bool = False
    settings: list[str] = field(default_factory=list)
    how_to_get: str = ""
    download: str = ""
    archives: dict[str, str] = field(default_factory=dict)


@cache
def manifest() -> dict[str, Entry]:
    """Read the facts about every corpus that has a loader.

    Returns
    -------
    dict of str to Entry
        By the name that `load_corpus` takes.

    Examples
    --------
    >>> manifest()["grid"].streams, manifest()["grid"].licence
    (['gray', 'audio'], 'CC BY 4.0')
    """
    entries = yaml.safe_load(shipped("data_manifest.yaml").read_bytes())
    return {name: Entry(name, **fields) for name, fields in entries.items()}
