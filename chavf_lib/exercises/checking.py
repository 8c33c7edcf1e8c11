"""`check`, which a student calls, and the verdict that it shows."""

from dataclasses import dataclass
from html import escape
from typing import Literal

from IPython.display import display

from chavf_lib.errors import ChavfError
from chavf_lib.exercises.answers import EXERCISES

_LOOKS = {
    "blank": ("not answered yet", "#888888"),
    "wrong": ("not yet right", "#d55e00"),
    "right": ("correct", "#0072b2"),
}


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It counts as true if the answer is right."""

    status: Literal["blank", "wrong", "right"]
    message: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def _ipython_display_(self) -> None:
        """`check` has shown it already."""


def check(number: str, answer: object) -> Verdict:
    """Show whether the answer to an exercise is right, and if not, what is wrong with it.

    Parameters
    ----------
    number : str
        The exercise's number as in its heading, such as "2.1".
    answer : object
        The value or the function that the exercise asks for. A blank, which is `...` or a function that
        returns nothing, shows the target. No answer makes the check raise an error.

    Returns
    -------
    Verdict
        It is true if the answer is right. Its `status` is "blank", "wrong" or "right", and its `message`
        holds the advice.

    Examples
    --------
    >>> check("0.1", 50).message  # doctest: +ELLIPSIS
    {...}
    'That is the gray crop alone.'
    """
    if not (task := EXERCISES.get(str(number))):
        raise ChavfError(f"there is no exercise {number!r}: give its number as in its heading, such as '2.1'")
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
