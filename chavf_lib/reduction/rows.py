"""A table of training frames that is too tall to hold: the paper's LBP-TOP counts alone fill a gigabyte."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

BLOCK = 4096  # rows: enough for a matrix product to reach its full speed


@dataclass(frozen=True)
class Rows:
    """A (frames, columns) table that each loop reads anew, in blocks. Selectors and projections fit to it.

    Attributes
    ----------
    pieces : gives the rows in order, as 2-D arrays of any height
    origin : a value that decides the content, so that it can stand for that in a comparison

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
        return cls(lambda: [table], table) if isinstance(table, np.ndarray) else table

    @classmethod
    def side_by_side(cls, tables: Sequence[Self]) -> Self:
        return cls(lambda: (np.hstack(b, dtype=np.float32) for b in zip(*tables, strict=True)), tables)

    def through(self, change: Callable[[np.ndarray], np.ndarray]) -> Self:
        """The table that `change` makes of this one, row for row."""
        return type(self)(lambda: map(change, self), (self, change))

    def whole(self) -> np.ndarray:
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
