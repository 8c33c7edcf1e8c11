"""A call of a function whose result is kept in the cache."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from chavf_lib.cache import storage
from chavf_lib.cache.code import code_fingerprint, settled_code
from chavf_lib.cache.fingerprints import ForeignCodeError, fingerprint

T = TypeVar("T")


@dataclass(frozen=True)
class Stage(Generic[T]):
    """A call of a function, whose result is kept unless the call involves code from outside the library.

    Parameters
    ----------
    kind : str
        The subfolder of the cache.
    function, arguments
        The call. Its result must depend on nothing but these and the code.
    code : tuple of str
        The modules and packages of the library that the call may run, such as ``("mouth", "hmm.model")``.
    needs : callable
        Lists the long stages that the call reads, so that other workers can compute those first.
    """

    kind: str
    function: Callable[..., T]
    arguments: tuple[Any, ...] = ()
    code: tuple[str, ...] = ()
    needs: Callable[[], Iterable["Stage[Any]"]] = tuple

    @property
    def path(self) -> Path | None:
        """The file that keeps the result, or None if it cannot be kept."""
        if self._call is None:
            return None
        return storage.path_for(self.kind, fingerprint(self._call, code_fingerprint(self.code)))

    def result(self) -> T:
        """Read the result from the cache, or else compute and store it."""
        if path := self.path:
            with suppress(KeyError):
                return storage.read(path)
        with settled_code(look=path is not None):
            value = self.function(*self.arguments)
            if path := self.path:  # asked again, since the code may have changed since it was last hashed
                storage.write(path, value)
        return value

    @cached_property
    def _call(self) -> str | None:
        with suppress(ForeignCodeError):
            return fingerprint(self.function, self.arguments)
        return None
