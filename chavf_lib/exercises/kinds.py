"""The two kinds of exercise: a value to work out, and a function to write. Neither holds a solution."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Slips = Sequence[tuple[Any, str]]  # what a common mistake gives, and what to say about it


@dataclass(frozen=True)
class Answer:
    """A number, text, sequence, set or dict of those. No message gives the `value` away.

    `form` tells the student what to hand in, and `hint` follows any wrong answer that is not among `slips`.
    Numbers may be off by `within`.
    """

    form: str
    value: Any
    hint: str
    slips: Slips = ()
    within: float = 0.005

    def target(self, answer: object) -> str:
        return self.form

    def is_blank(self, answer: object) -> bool:
        return _is_blank(answer)

    def fault(self, answer: object) -> str | None:
        if not (difference := _difference(answer, self.value, self.within)):
            return None
        return _slip(answer, self.slips, self.within) or f"Your answer {difference}. {self.hint}"


class Case(NamedTuple):
    """A call and its result. Arguments that are lists reach the function as new arrays."""

    arguments: tuple[Any, ...]
    result: Any
    hint: str
    slips: Slips = ()

    def call(self, function: Callable[..., object]) -> object:
        with np.errstate(all="ignore"):  # a NaN is reported as such
            return function(*(np.array(a) if isinstance(a, list) else a for a in self.arguments))

    def spelt(self, function: object) -> str:
        return f"{getattr(function, '__name__', 'f')}({', '.join(map(_brief, self.arguments))})"


@dataclass(frozen=True)
class Function:
    """A function that must get every case right. The first case is the target that the student sees."""

    cases: Sequence[Case]
    within: float = 0.005

    def target(self, answer: object) -> str:
        return f"{self.cases[0].spelt(answer)} returns {_brief(self.cases[0].result)}"

    def is_blank(self, answer: Any) -> bool:
        try:
            return _is_blank(answer) or _is_blank(self.cases[0].call(answer))
        except Exception:
            return False

    def fault(self, answer: object) -> str | None:
        if not callable(answer):
            return "Hand in the function itself, without calling it."
        for case in self.cases:
            try:
                found = case.call(answer)
            except Exception as error:
                return f"{case.spelt(answer)} raised {type(error).__name__}: {error}"
            if difference := _difference(found, case.result, self.within):
                advice = _slip(found, case.slips, self.within) or f"Yours {difference}. {case.hint}"
                return (
                    f"{case.spelt(answer)} should give {_brief(case.result)}, not {_brief(found)}. {advice}"
                )
        return None


def _is_blank(value: object) -> bool:
    if isinstance(value, Mapping | tuple | list):
        return all(map(_is_blank, value.values() if isinstance(value, Mapping) else value))
    return value is None or value is ...


def _slip(found: object, slips: Slips, within: float) -> str | None:
    return next((advice for value, advice in slips if not _difference(found, value, within)), None)


def _difference(found: Any, wanted: Any, within: float) -> str | None:
    """Say how `found` differs, in words that do not tell what is `wanted`."""
    if found is None or found is ...:
        return "is still blank"
    if isinstance(wanted, Mapping):
        if not isinstance(found, Mapping) or set(found) != set(wanted):
            return f"must be a dict with the keys {', '.join(map(repr, wanted))}"
        faults = ((key, _difference(found[key], value, within)) for key, value in wanted.items())
        return next((f"for {key!r} {fault}" for key, fault in faults if fault), None)
    if isinstance(wanted, set):
        if not isinstance(found, set | frozenset | list | tuple) or not all(
            isinstance(x, str) for x in found
        ):
            return "must be a set of names"
        return (
            "has a name too many" if set(found) - wanted else "lacks a name" if wanted - set(found) else None
        )
    text = np.asarray(wanted).dtype.kind == "U"
    try:
        ours, theirs = np.asarray(wanted), np.asarray(found, str if text else float)
    except (TypeError, ValueError):
        return f"must be made of {'text' if text else 'numbers'}"
    if theirs.shape != ours.shape:
        return f"has the shape {theirs.shape}, not {ours.shape}" if ours.shape else "must be a single value"
    if not text and not np.isfinite(theirs).all():
        return "holds NaN or infinity"
    same = theirs == ours if text else np.abs(theirs - ours) <= within
    if same.all():
        return None
    return f"is wrong at {np.argwhere(~same)[0].tolist()}" if ours.shape else "is not the value sought"


def _brief(value: object) -> str:
    """Write a value briefly, with rounded numbers.

    >>> _brief(np.array([[1 / 3, 2]])), _brief(("oh", np.float32(0.1)))
    ('[[0.333, 2]]', "('oh', 0.1)")
    """
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, list | tuple):
        items = ", ".join([*map(_brief, value[:12]), *["..."] * (len(value) > 12)])
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return f"{round(value, 3):zg}" if isinstance(value, float) else repr(value)[:80]
