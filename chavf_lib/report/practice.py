"""A folder of simulated clips, for practising on before filming one's own."""

import csv
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from chavf_lib.corpora.folder import SHEET
from chavf_lib.corpora.simulator import Take
from chavf_lib.corpora.simulator.films import film
from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.fingerprints import fingerprint


def write_clips(folder: Path, takes: Mapping[str, Take], *, sheet: bool = True) -> None:
    """Film each take into a new `folder` under its name, and list them in a `corpus.csv`.

    The films are kept in the cache, as drawing whole frames is slow.
    """
    stages = [stage("films", fingerprint(film, take), partial(_filmed, take)) for take in takes.values()]
    folder.mkdir(parents=True)
    for name, content in zip(takes, results(stages, 1, "Filming"), strict=True):
        (folder / name).write_bytes(content)
    if sheet:
        rows = [(name, f"sim{take.speaker}", " ".join(take.words)) for name, take in takes.items()]
        with (folder / SHEET).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("video", "speaker", "text"), *rows])


def _filmed(take: Take) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        film(path := Path(folder, "take.mp4"), take)
        return path.read_bytes()
