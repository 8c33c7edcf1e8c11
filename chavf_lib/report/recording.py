"""`chavf record`: measure the real corpora, for every later report to show beside its own results."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from chavf_lib import __version__
from chavf_lib.checks import one_of
from chavf_lib.corpora import manifest
from chavf_lib.errors import ChavfError
from chavf_lib.locations import data_folder, replacing
from chavf_lib.report.provenance import revision
from chavf_lib.report.recorded import COLUMNS, measured, read_csv, write_csv
from chavf_lib.report.runner import reproduce

MEASURING = ("04", "05", "06", "07", "08", "09", "10", "11")  # the notebooks that measure something


def record(
    out: Path, corpora: Sequence[str], parameters: dict[str, object], only: Sequence[str] | None = None
) -> Iterator[Path]:
    """Write `<corpus>.csv` in `out` for each corpus, by default for all that are in the data folder.

    Only scores are kept: the reports, which may show real faces, are made in a temporary folder.
    With `only`, just those notebooks are run, and the file keeps what the others measured.
    """
    real = [name for name, entry in manifest().items() if not entry.simulated]
    names = [one_of("a recorded corpus", name, real) for name in corpora]
    names = names or [name for name in real if (data_folder() / name).is_dir()]
    if not names:
        raise ChavfError(f"{data_folder()} holds no corpus to record: see docs/data.md")
    paths = {name: out / f"{name}.csv" for name in names}
    for path in paths.values():
        if path.exists() and not path.read_bytes().startswith(",".join(COLUMNS).encode()):
            raise ChavfError(f"{path} exists and holds no recorded results, so it is left alone")
    code = revision()
    commit = (code["commit"] or "")[:12] + ("-dirty" if code["dirty"] else "") or f"v{__version__}"
    for name, path in paths.items():
        with tempfile.TemporaryDirectory() as folder:
            reproduce(Path(folder), {**parameters, "corpus": name}, MEASURING if only is None else only)
            rows = measured(Path(folder))
        rows = rows[rows["group"] != "your own"]  # a reader will put another function in its place
        rows = rows.round(4).assign(commit=commit)
        if only is not None and path.exists():
            rows = pd.concat([_others(read_csv([path]), rows), rows])
        with replacing(path) as draft:
            write_csv(rows, draft)
        yield path


def _others(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The rows that were not measured again. A table is one notebook's, but each makes some of the claims."""
    again = old["item"].isin(new["item"]) & ((old["item"] != "claims") | old["row"].isin(new["row"]))
    return old[~again]
