"""Tables that users keep in a spreadsheet and save as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chavf_lib.errors import ChavfError


def read_sheet(
    path: Path, columns: Sequence[str], optional: Sequence[str] = (), aliases: Mapping[str, str] = {}
) -> Iterator[tuple[int, list[str]]]:
    """The line number and the named cells of each row that is not empty, from the row with those names on.

    The cells of `optional` columns follow those of `columns`, and are empty where the table lacks them.
    `aliases` gives the column that another heading stands for.
    """
    try:
        delimiter, names, rows = _table(path, columns, aliases)
    except (UnicodeDecodeError, csv.Error) as error:
        raise ChavfError(f'{path} cannot be read: save it as "CSV UTF-8"') from error
    wanted = [*columns, *optional]
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise ChavfError(f"{path} has two columns named {twice[0]}")
    for line, row in rows:
        if any(cell.strip() for cell in row[len(names) :]):
            raise ChavfError(
                f"{path}, line {line} has more cells than there are columns: "
                f"put a text with {delimiter!r} in quotes"
            )
        inner = [part for cell in row for part in cell.split("\n")[1:]]
        if any(part.count(delimiter) >= len(columns) - 1 for part in inner):
            raise ChavfError(
                f"{path}, line {line - len(inner)}: a cell takes in the next rows: close its quote"
            )
        named = dict(zip(names, row, strict=False))
        if any(cells := [named.get(name, "").strip() for name in wanted]):
            yield line, cells


def _table(
    path: Path, columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter with which a row names the columns, its names, and the numbered rows after it."""
    text = path.read_text("utf-8-sig").rstrip()
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            headings = (" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row)
            names = [aliases.get(heading, heading) for heading in headings]
            if set(columns) <= set(names):
                return delimiter, names, [(rows.line_num, row) for row in rows]
    raise ChavfError(f"{path} has no row that names the columns {' and '.join(columns)}")
