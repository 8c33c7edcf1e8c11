"""The checkers of the lessons' exercises."""

from chavf_lib.exercises.checking import check

__all__ = ["check"]
