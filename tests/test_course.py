"""The editions that `chavf course` writes, and figures with controls."""

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

from chavf_lib.errors import ChavfError
from chavf_lib.locations import shipped
from chavf_lib.report import Lesson, controls
from chavf_lib.report import lesson as lesson_module
from chavf_lib.report.notebooks import is_solution, list_notebooks, outputs, read

LESSONS = list_notebooks(shipped("notebooks"))


def test_the_students_edition_is_the_teachers_without_the_solutions(chavf, tmp_path):
    assert chavf("course --out 'my é class'")[0] == chavf("course --out key --solutions")[0] == 0
    for lesson in LESSONS:
        student, teacher = (read(tmp_path / folder / lesson.path.name) for folder in ("my é class", "key"))
        nbformat.validate(student)
        assert [cell.source for cell in teacher.cells] == [cell.source for cell in lesson.blank().cells]
        assert student.cells == [cell for cell in teacher.cells if not is_solution(cell)]
        assert not [*outputs(student), *outputs(teacher)] and 'hidden":' not in nbformat.writes(teacher)
        left = "\n".join(cell.source for cell in student.cells)
        assert "# Solution" not in left and "**Why.**" not in left
        assert (
            left.count("check(") == sum("exercise" in c.metadata.get("tags", []) for c in student.cells) >= 3
        )
    assert [copy.parameters for copy in list_notebooks(tmp_path / "my é class")] == [
        n.parameters for n in LESSONS
    ]


def test_a_students_work_is_kept_and_a_lost_lesson_comes_back(chavf, tmp_path):
    chavf("course --out mine")
    worked, damaged, lost, *_ = sorted((tmp_path / "mine").iterdir())
    worked.write_text(worked.read_text("utf-8").replace("ratio = ...", "ratio = 7"), "utf-8")
    damaged.write_text("half a fi")
    before = {path: path.read_bytes() for path in (tmp_path / "mine").iterdir()}
    lost.unlink()
    status, out, err = chavf("course --out mine")
    assert status == 0 and "Wrote 1 lesson" in out and len(err) == len(LESSONS) - 1
    assert {path: path.read_bytes() for path in (tmp_path / "mine").iterdir()} == before


@pytest.mark.parametrize(("first", "second"), [("", "--solutions"), ("--solutions", "")])
def test_editions_are_never_mixed(chavf, tmp_path, first, second):
    chavf(f"course --out mine {first}")
    (lost := tmp_path / "mine" / LESSONS[0].path.name).unlink()
    status, _, [message] = chavf(f"course --out mine {second}")
    assert status == 1 and "edition: choose another --out" in message and not lost.exists()


@pytest.mark.parametrize("out", ["notes", "notes/within"])
def test_a_file_is_no_folder(chavf, tmp_path, out):
    (tmp_path / "notes").write_text("mine")
    status, _, [message] = chavf(f"course --out {out}")
    assert status == 1 and "notes" in message and (tmp_path / "notes").read_text() == "mine"


@pytest.fixture
def shown(monkeypatch):
    """What is displayed, each with the options that it was displayed with."""
    calls = []
    for module in controls, lesson_module:
        monkeypatch.setattr(module, "display", lambda content, **options: calls.append((content, options)))
    return calls


def explore(**options):
    def draw(height=2, pitch="low"):
        figure = Figure((1, 1))
        figure.subplots().bar(0, height)
        return figure, np.sin(np.arange(800) / {"low": 9, "high": 3}[pitch])

    Lesson("00", profile="smoke").explore(draw, "A <bar>.", alt="One bar.", **options)


def test_where_nobody_watches_there_is_a_still_picture_and_no_widget(shown):
    explore(height=range(1, 5))
    (picture, about), (sound, _), (caption, _) = shown
    assert picture["image/png"].startswith(b"\x89PNG") and "display_id" not in about
    assert about["metadata"]["chavf"]["alt"] == "One bar." and "data:audio/wav" in sound["text/html"]
    assert "A &lt;bar&gt;." in caption["text/html"] and "controls for: height" in caption["text/html"]


def test_a_control_redraws_the_picture_and_the_sound_in_place(shown, monkeypatch):
    monkeypatch.setattr(controls, "watched", lambda: True)
    explore(height=range(1, 5), pitch=["low", "high"])
    (box, _), picture, sound, _ = shown
    slider, buttons = box.children
    assert (slider.value, buttons.value) == (2, "low")
    slider.value, buttons.value = 4, "high"
    for (old, first), (new, again) in zip((picture, sound), shown[-2:], strict=True):
        assert new != old and again["update"] and again["display_id"] == first["display_id"]
    assert shown[-4][0] == shown[-2][0]  # the buttons left the slider's value in force


@pytest.mark.parametrize("options", [{"height": [5, 6, 7]}, {"width": [1, 2]}])
def test_a_control_needs_an_argument_with_a_default_among_its_options(options):
    with pytest.raises(ChavfError, match="draw needs an argument"):
        explore(**options)
