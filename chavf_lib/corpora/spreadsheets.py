"""Tables that users keep in a spreadsheet, saved as CSV or as an Excel workbook."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chavf_lib.errors import ChavfError

Rows = list[tuple[int, list[str]]]  # the cells of each row, with its line number
_FORMULA = r"(?='*[=+@\t\r-])"  # a spreadsheet would run a cell that starts so, unless an apostrophe leads
_VALUE = r"(?='*(?:0\d|\d+[-/:.,eE]\d|\d{12})[-/:.,\d]*$)"  # it would drop zeros, or make a date


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run or rewrite. `as_typed` takes it off.

    Examples
    --------
    >>> [as_text(cell) for cell in ("=1+1", "007", "7", "hello")]
    ["'=1+1", "'007", '7', 'hello']
    """
    return re.sub(f"^(?:{_FORMULA}|{_VALUE})", "'", cell)


def as_typed(cell: str) -> str:
    """Take off the apostrophe that `as_text` puts before a cell."""
    return re.sub(f"^'(?:{_FORMULA}|{_VALUE})", "", cell)


def read_sheet(
    path: Path, columns: Sequence[str], optional: Sequence[str] = (), aliases: Mapping[str, str] = {}
) -> Iterator[tuple[int, list[str]]]:
    """Read the named columns of a CSV or .xlsx file, as text.

    Parameters
    ----------
    path : Path
        The table starts under the first row that names all `columns`, in any order and letter case.
    columns, optional : sequence of str
        The headings that must be there, and those that may be. Of "text or labels" either will do, and the
        cell is that of the first.
    aliases : mapping of str to str
        The column that another heading stands for.

    Yields
    ------
    line : int
        The number of a row that is not empty.
    cells : list of str
        Those of `columns` and then of `optional`, which are empty where the table lacks them.
    """
    wanted = [*(column.partition(" or ")[0] for column in columns), *optional]
    read = _workbook_table if path.suffix.lower() == ".xlsx" else _csv_table
    if not (table := read(path, columns, aliases)):
        raise ChavfError(f"{path} has no row that names the columns {' and '.join(columns)}")
    names, rows = table
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise ChavfError(f"{path} has two columns named {twice[0]}")
    for line, row in rows:
        named = dict(zip(names, row, strict=False))
        if any(cells := [named.get(name, "").strip() for name in wanted]):
            yield line, cells


def _csv_table(
    path: Path, columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[list[str], Rows] | None:
    """The table of the first delimiter with which a row names the columns."""
    try:
        text = path.read_text("utf-8-sig").rstrip()
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            if table := _under_headings([(reader.line_num, row) for row in reader], columns, aliases):
                _check_quotes(path, delimiter, *table)
                return table
    except (UnicodeDecodeError, csv.Error) as error:
        raise ChavfError(f'{path} cannot be read: save it as "CSV UTF-8"') from error
    return None


def _check_quotes(path: Path, delimiter: str, names: list[str], rows: Rows) -> None:
    """Refuse the two slips of typing that would move text into the wrong cell."""
    for line, row in rows:
        if any(cell.strip() for cell in row[len(names) :]):
            raise ChavfError(
                f"{path}, line {line} has more cells than there are columns: "
                f"put a text with {delimiter!r} in quotes"
            )
        inner = [part for cell in row for part in cell.split("\n")[1:]]
        if any(part.count(delimiter) >= min(len(names) - 1, 2) for part in inner):
            raise ChavfError(
                f"{path}, line {line - len(inner)}: a cell takes in the next rows: close its quote"
            )


def _workbook_table(
    path: Path, columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[list[str], Rows] | None:
    """The table of the one worksheet in which a row names the columns."""
    import pandas as pd  # slow to import, and only workbooks need it

    try:
        sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except (MemoryError, ImportError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # openpyxl raises many kinds, depending on where the damage lies
        raise ChavfError(f"{path} cannot be read: save it as an Excel workbook without a password") from error
    tables = {
        title: table
        for title, sheet in sheets.items()
        if (table := _under_headings(list(enumerate(sheet.fillna("").values.tolist(), 1)), columns, aliases))
    }
    if len(tables) > 1:
        raise ChavfError(f"{path} has a table in each of the worksheets {list(tables)}: put all rows in one")
    return next(iter(tables.values()), None)


def _under_headings(
    rows: Rows, columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[list[str], Rows] | None:
    """The headings of the first row that names the columns, and the rows after it."""
    for index, (_, row) in enumerate(rows):
        headings = (" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row)
        names = [aliases.get(heading, heading) for heading in headings]
        if all(set(column.split(" or ")) & set(names) for column in columns):
            return names, rows[index + 1 :]
    return None
