"""The checkers of the lessons' exercises. `lesson02.EXERCISES[0]` is exercise "2.1"."""

from chavf_lib.exercises.checking import check

__all__ = ["check"]
