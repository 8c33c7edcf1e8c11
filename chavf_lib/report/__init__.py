"""From results to tables, figures, verdicts and the report."""

from chavf_lib.report.lesson import Lesson

__all__ = ["Lesson"]
