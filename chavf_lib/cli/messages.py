"""Warnings and errors: a line each, on standard error."""

import sys
from collections.abc import Iterable, Mapping


def say(line: str) -> None:
    print("chavf:", *line.splitlines(), file=sys.stderr)


def faults(rejected: Mapping[str, str], notes: Iterable[str]) -> list[str]:
    return [*(f"{name}: rejected: {reason}" for name, reason in rejected.items()), *notes]


def warn(rejected: Mapping[str, str], notes: Iterable[str]) -> None:
    for line in faults(rejected, notes):
        say(line)
