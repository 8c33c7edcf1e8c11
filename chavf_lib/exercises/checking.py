"""`check`, which a student calls, and the verdict that it shows."""

import re
from dataclasses import dataclass
from html import escape
from importlib import import_module
from importlib.util import find_spec
from typing import Literal

from IPython.display import display

from chavf_lib.errors import ChavfError
from chavf_lib.exercises.kinds import Answer, Function

_LOOKS = {
    "blank": ("not answered yet", "#888888"),
    "wrong": ("not yet right", "#d55e00"),
    "right": ("correct", "#0072b2"),
}


@dataclass(frozen=True)
class Verdict:
    """True if the answer is right."""

    status: Literal["blank", "wrong", "right"]
    message: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def _ipython_display_(self) -> None:
        """`check` has shown it already."""


def check(number: str, answer: object) -> Verdict:
    """Show whether the answer to an exercise, such as "2.1", is right, and if not, what is wrong.

    A blank, which is `...` or a function that returns nothing, shows the target. No answer raises an error.
    """
    task = exercise(number)
    if task.is_blank(answer):
        verdict = Verdict("blank", f"Target: {task.target(answer)}.")
    else:
        verdict = Verdict("wrong", fault) if (fault := task.fault(answer)) else Verdict("right")
    words, colour = _LOOKS[verdict.status]
    head = f"Exercise {number}: {words}."
    html = f"<b>{head}</b> {escape(verdict.message)}"
    html = f'<p style="border-left:4px solid {colour};padding:.3em .8em">{html}</p>'
    display({"text/html": html, "text/plain": f"{head} {verdict.message}".strip()}, raw=True)
    return verdict


def exercise(number: str) -> Answer | Function:
    if parts := re.fullmatch(r"(\d\d?)\.([1-9])", str(number)):
        module = f"{__package__}.lesson{int(parts[1]):02}"
        if find_spec(module) and int(parts[2]) <= len(exercises := import_module(module).EXERCISES):
            return exercises[int(parts[2]) - 1]
    raise ChavfError(f"there is no exercise {number!r}: give its number as in its heading, such as '2.1'")
