"""`chavf course`: copies of the lessons to work in, with or without the solutions."""

import os
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from chavf_lib.errors import ChavfError
from chavf_lib.locations import replacing, shipped
from chavf_lib.report.notebooks import Notebook, is_solution, list_notebooks, read


def write_course(out: Path, *, solutions: bool = False) -> tuple[list[Path], list[Path]]:
    """Write a copy of the lessons to work in. A file that is there already is never touched.

    Parameters
    ----------
    out : Path
        The folder to write in.
    solutions : bool
        Whether to write the teacher's edition, which has the solutions, or the student's.

    Returns
    -------
    written, kept : list of Path
        The lessons that were written, and those that were there already.
    """
    out, name = Path(out).expanduser(), "teacher" if solutions else "student"
    if out.is_file():
        raise ChavfError(f"{out} is a file, not a folder: choose another --out")
    lessons = {out / lesson.path.name: lesson for lesson in list_notebooks(shipped("notebooks"))}
    kept = [path for path in lessons if os.path.lexists(path)]
    if other := next((path for path in kept if _edition_of(path) not in (name, None)), None):
        raise ChavfError(f"{other} is not of the {name}'s edition: choose another --out")
    written = [path for path in lessons if path not in kept]
    for path in written:
        with replacing(path) as draft:
            draft.write_text(nbformat.writes(edition(lessons[path], name)) + "\n", "utf-8", newline="\n")
    return written, kept


def edition(lesson: Notebook, name: str) -> NotebookNode:
    """Give a lesson without outputs. The "teacher" gets its solutions unfolded, the "student" none."""
    content = lesson.blank()
    content.cells = [cell for cell in content.cells if name == "teacher" or not is_solution(cell)]
    for cell in content.cells:
        cell.metadata = {key: value for key, value in cell.metadata.items() if key == "tags"}
    content.metadata.chavf.edition = name
    return content


def _edition_of(path: Path) -> str | None:
    """Name the edition of a lesson's file, or give None if the file is damaged."""
    with suppress(ChavfError, OSError):
        return read(path).metadata.get("chavf", {}).get("edition", "reader")
    return None
