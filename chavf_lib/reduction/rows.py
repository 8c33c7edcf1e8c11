"""Training frames read in blocks, because the paper's LBP-TOP counts alone would fill a gigabyte."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

BLOCK = 4096  # rows: enough for a matrix product to reach its full speed


@dataclass(frozen=True)
class Rows:
    """A (frames, columns) table that is read anew, in blocks of `BLOCK` rows, each time it is iterated.

    Every step of this package can be fitted on one in place of an array.

    Parameters
    ----------
    pieces : callable
        Returns the rows in order, as 2-D arrays of any height, such as one for each clip.
    origin : object
        A value that determines the content. Comparisons and cache keys use it in place of the rows.

    Examples
    --------
    >>> table = Rows(lambda: (np.full((3000, 2), n) for n in range(3)), "three pieces")
    >>> [len(block) for block in table]
    [4096, 4096, 808]
    """

    pieces: Callable[[], Iterable[np.ndarray]] = field(compare=False)
    origin: object

    @classmethod
    def of(cls, table: Self | np.ndarray) -> Self:
        """Wrap an array as `Rows`, or return `Rows` as they are."""
        return cls(lambda: [table], table) if isinstance(table, np.ndarray) else table

    @classmethod
    def side_by_side(cls, tables: Sequence[Self]) -> Self:
        """Join the columns of tables with the same number of rows, as float32."""
        return cls(lambda: (np.hstack(b, dtype=np.float32) for b in zip(*tables, strict=True)), tables)

    def through(self, change: Callable[[np.ndarray], np.ndarray]) -> Self:
        """Return the table made by applying `change` to each block of this one, as it is read."""
        return type(self)(lambda: map(change, self), (self, change))

    def whole(self) -> np.ndarray:
        """Read all the rows into one array."""
        return np.concatenate(list(self.pieces()))

    def __iter__(self) -> Iterator[np.ndarray]:
        parts, room = [], BLOCK
        for piece in self.pieces():
            while len(piece):
                parts.append(piece[:room])
                piece, room = piece[room:], room - len(parts[-1])
                if not room:
                    yield np.concatenate(parts) if len(parts) > 1 else parts[0]
                    parts, room = [], BLOCK
        if parts:
            yield np.concatenate(parts)
