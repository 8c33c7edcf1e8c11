"""The three kinds of number: printed in a paper, recorded by this project on real corpora, and of this run.

A measurement is a row that says what it is (`item`, `group`, `row`, and `x` on a curve), its `value` with
the interval from `low` to `high` or a `note` on why there is none, and what it was measured on.
"""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from math import nan
from pathlib import Path

import pandas as pd

from chavf_lib.locations import shipped

KEYS = ["item", "group", "row"]
NUMBERS = ["x", "dimension", "value", "low", "high"]
SETTING = [
    "corpus",
    "part",
    "speakers",
    "utterances",
    "rejected",
    "protocol",
    "folds",
    "resampled",
    "profile",
]
COLUMNS = [*KEYS, *NUMBERS, "note", *SETTING]
_FORMULA = r"(?=[=+@\t\r]|-(?!\d+( dB)?$))"
_KINDS = dict.fromkeys(COLUMNS, "str") | dict.fromkeys(NUMBERS, "float")


def printed() -> pd.DataFrame:
    """The values in the papers' tables and text."""
    return pd.read_csv(Path(__file__).with_name("printed.csv"))


def recorded(item: str | None = None, corpus: str | None = None) -> pd.DataFrame:
    """What `chavf record` measured on real corpora, with the `commit` of the code; or a part of that."""
    rows = _recorded(shipped("recorded"))
    return rows[((rows["item"] == item) | (item is None)) & ((rows["corpus"] == corpus) | (corpus is None))]


def measured(out: Path) -> pd.DataFrame:
    """What the notebooks have measured for the report in `out`."""
    return read_csv((out / "measurements").glob("*.csv"))


def as_measurements(rows: Iterable[Mapping[str, object]]) -> pd.DataFrame:
    blank = dict.fromkeys(COLUMNS, "") | dict.fromkeys(NUMBERS, nan)
    return pd.DataFrame([{**blank, **row} for row in rows], columns=COLUMNS).astype(_KINDS)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe."""
    table.replace(f"^{_FORMULA}", "'", regex=True).to_csv(
        path, index=False, float_format="%.6g", lineterminator="\n"
    )


@cache
def _recorded(folder: Path) -> pd.DataFrame:
    return read_csv(folder.glob("*.csv"))


def read_csv(files: Iterable[Path]) -> pd.DataFrame:
    read = partial(pd.read_csv, dtype=_KINDS, keep_default_na=False, na_values={n: [""] for n in NUMBERS})
    rows = pd.concat([as_measurements([]), *map(read, sorted(files))], ignore_index=True)
    return rows.replace(f"^'{_FORMULA}", "", regex=True)  # the apostrophes that `write_csv` added
