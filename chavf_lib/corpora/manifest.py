"""The facts about each corpus, from `data_manifest.yaml`."""

from dataclasses import dataclass, field
from functools import cache

import yaml

from chavf_lib.locations import shipped


@dataclass(frozen=True)
class Entry:
    """One corpus of the manifest, which explains the fields."""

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
    entries = yaml.safe_load(shipped("data_manifest.yaml").read_bytes())
    return {name: Entry(name, **fields) for name, fields in entries.items()}
