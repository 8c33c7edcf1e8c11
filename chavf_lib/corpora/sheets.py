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
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for row in rows:
                headings = (" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row)
                names = [aliases.get(heading, heading) for heading in headings]
                if set(columns) <= set(names):
                    yield from _cells(
                        path, ((rows.line_num, row) for row in rows), names, [*columns, *optional]
                    )
                    return
    except (UnicodeDecodeError, csv.Error) as error:
        raise ChavfError(f'{path} cannot be read: save it as "CSV UTF-8"') from error
    raise ChavfError(f"{path} has no row that names the columns {' and '.join(columns)}")


def _cells(
    path: Path, rows: Iterator[tuple[int, list[str]]], names: list[str], wanted: list[str]
) -> Iterator[tuple[int, list[str]]]:
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise ChavfError(f"{path} has two columns named {twice[0]}")
    for line, row in rows:
        if any(cell.strip() for cell in row[len(names) :]):
            raise ChavfError(
                f"{path}, line {line} has more cells than there are columns: put a text with a comma or "
                "another separator in quotes"
            )
        named = dict(zip(names, row, strict=False))
        if any(cells := [named.get(name, "").strip() for name in wanted]):
            yield line, cells
