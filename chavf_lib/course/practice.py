"""A folder of simulated clips, for practising on before filming one's own. Nothing here replaces a file."""

import csv
import os
import tempfile
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from chavf_lib.cache import Stage, results
from chavf_lib.corpora.simulator import Take
from chavf_lib.corpora.simulator.films import film
from chavf_lib.locations import replacing


def write_clips(
    folder: Path, takes: Mapping[str, Take], *, sheet: bool = True, empty: str | None = None
) -> None:
    """Film simulated takes into a folder, and list them in a `corpus.csv`.

    A file that exists is kept as it is. A folder that has a corpus list already gets nothing at all, since
    it may hold a user's own corpus by now.

    Parameters
    ----------
    folder : Path
        It is made if it does not exist.
    takes : mapping of str to Take
        The name of each video file, and what it shows.
    sheet : bool
        Whether to write `corpus.csv`.
    empty : str, optional
        The name of one of the files, which is left empty as if its copying had failed.
    """
    if any(folder.glob("[Cc]orpus.*")):
        return
    missing = {name: take for name, take in takes.items() if not os.path.lexists(folder / name)}
    stages = [Stage("films", _filmed, (take,), ("corpora",)) for take in missing.values()]
    for name, content in zip(missing, results(stages, 1, "Filming"), strict=True):
        with replacing(folder / name) as draft:
            draft.write_bytes(b"" if name == empty else content)
    if sheet:
        rows = [(name, f"sim{take.speaker}", " ".join(take.words)) for name, take in takes.items()]
        with (folder / "corpus.csv").open("x", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("video", "speaker", "text"), *rows])


def unused_name(path: Path) -> str:
    """Give a name that no file in the folder of `path` has yet.

    Parameters
    ----------
    path : Path
        The file that is wanted, such as `lips.chavf`.

    Returns
    -------
    str
        Its own name if that is free, or else the first free one of `lips-2.chavf`, `lips-3.chavf` and so on.

    Examples
    --------
    >>> unused_name(Path(__file__))
    'practice-2.py'
    """
    names = (path.name if number == 1 else f"{path.stem}-{number}{path.suffix}" for number in count(1))
    return next(name for name in names if not os.path.lexists(path.with_name(name)))


def _filmed(take: Take) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        film(path := Path(folder, "take.mp4"), take)
        return path.read_bytes()
