"""Tables that users keep in a spreadsheet and save as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from chavf_lib.errors import ChavfError


def read_sheet(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """The line number and the named cells of each row that is not empty, from the row with those names on."""
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for row in rows:
                names = [cell.strip().lower() for cell in row]
                if set(columns) <= set(names):
                    for row in rows:
                        if any(cell.strip() for cell in row[len(names) :]):
                            raise ChavfError(
                                f"{path}, line {rows.line_num} has more cells than there are columns: "
                                f"put a text with {delimiter!r} in quotes"
                            )
                        padded = row + [""] * len(names)
                        cells = [padded[names.index(column)].strip() for column in columns]
                        if any(cells):
                            yield rows.line_num, cells
                    return
    except (UnicodeDecodeError, csv.Error) as error:
        raise ChavfError(f'{path} cannot be read: save it as "CSV UTF-8"') from error
    raise ChavfError(f"{path} has no row that names the columns {' and '.join(columns)}")
