"""Every lesson's skeleton and exercises, without a kernel."""

import ast
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

from chavf_lib.errors import ChavfError
from chavf_lib.exercises import check, checking
from chavf_lib.exercises.kinds import Answer
from chavf_lib.locations import shipped
from chavf_lib.report.markup import to_html
from chavf_lib.report.notebooks import is_solution, list_notebooks

LESSONS = list_notebooks(shipped("notebooks"))
SKELETON = [
    "What you will learn",
    "The idea",
    "The maths",
    "By hand",
    "The experiment",
    "What it shows",
    "Exercises",
    "Further reading",
]
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.number)


def numbers(lesson):
    prose = "\n".join(cell.source for cell in lesson.blank().cells if cell.cell_type == "markdown")
    return re.findall(r"^### (\d+\.\d) ", prose, re.M)


def verdicts_of(lesson, tags):
    """Run the cells with these tags after the lesson's imports alone, so with no corpus."""
    code = [cell for cell in lesson.blank().cells if cell.cell_type == "code"]
    imports = [
        n for cell in code for n in ast.parse(cell.source).body if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    scope, found = {}, []
    exec(ast.unparse(ast.Module(imports, [])), scope)
    scope["check"] = lambda number, answer: found.append((number, check(number, answer).status))
    for cell in code:
        if tags & {*cell.metadata.get("tags", [])}:
            exec(cell.source, scope)
    return found


@each_lesson
def test_a_lesson_has_the_skeleton_and_maths_that_renders(lesson):
    cells = lesson.blank().cells
    text = "\n".join(cell.source for cell in cells if not is_solution(cell))
    assert re.findall(r"^## (.+)", text, re.M) == SKELETON
    assert re.search(r"\*\*[^*]+\?\*\*", cells[0].source) and "### Where this departs from the paper" in text
    assert "\nassert " in text.partition("## By hand")[2].partition("## The experiment")[0]
    page = BeautifulSoup(to_html(lesson.blank(), []), "html.parser")
    assert page.select("math") and not [
        cell.text for cell in page.select(".text_cell") if {*"\\$"} & {*cell.text}
    ]
    assert max(cell.source.count("\n") for cell in cells if cell.cell_type == "code") < 30


@each_lesson
def test_each_blank_fails_and_each_solution_passes(lesson):
    expected = [(number, status) for number in numbers(lesson) for status in ("blank", "right")]
    assert len(expected) >= 6 and verdicts_of(lesson, {"exercise", "solution"}) == expected
    assert verdicts_of(lesson, {"exercise"}) == expected[::2]


@each_lesson
def test_each_known_slip_gets_its_own_advice(lesson):
    for number in numbers(lesson):
        task = checking.EXERCISES[number]
        if isinstance(task, Answer):
            for value, advice in task.slips:
                assert check(number, value).message == advice
            continue
        for place, case in enumerate(task.cases):
            for value, advice in case.slips:
                results = iter([task.cases[0].result, *(c.result for c in task.cases[:place]), value])
                assert check(number, lambda *_, results=results: next(results)).message.endswith(advice)


@each_lesson
def test_nonsense_is_wrong_without_an_error_and_learns_no_answer(lesson):
    for number in numbers(lesson):
        task = checking.EXERCISES[number]
        for nonsense in "what", -77.7, [[1], [2, 3]], {"a": 1}, np.full((2, 7), np.nan), object(), lambda: 0:
            verdict = check(number, nonsense)
            assert verdict.status == "wrong" and len(verdict.message) > 20
        if isinstance(task, Answer) and np.isscalar(task.value):
            said = " ".join([task.form, task.hint, *(advice for _, advice in task.slips)])
            assert f"{task.value:g}" not in re.findall(r"\d+(?:\.\d+)?", said)


RING = [1, 0, 0, 0, 1, 2, 2, 2], [2, 2, 1, 0, 0, 0, 1, 2]


@pytest.mark.parametrize(
    ("number", "answer", "advice"),
    [
        ("0.2", lambda video, level: (video < level).sum(), "has the shape (), not (3,)"),
        ("0.2", lambda video, level: (video <= level).sum(axis=(1, 2)), "at the level is not darker"),
        ("0.2", lambda video, level: video[9], "raised IndexError"),
        ("0.2", [0, 3, 1], "without calling it"),
        ("0.3", {0: "pop", 1: ..., 2: ..., 3: ...}, "for 1 is still blank"),
        ("0.3", dict.fromkeys(range(4), "pop"), "for 2 is not"),
        ("1.2", lambda left, right, f, b: [*left, f * b / (left[0] - right[0])], "still in pixels"),
        ("3.2", lambda values, shares: values @ shares, "total share"),
        (
            "4.2",
            lambda n: np.sum((p := n / n.sum()) * np.log2(p / np.outer(p.sum(1), p.sum(0)))),
            "empty cells",
        ),
        ("5.2", lambda speakers, count: np.arange(len(speakers)) % count, "both training and test"),
        ("6.2", lambda x, c: np.var([x[c == k].mean() for k in c]) / x.var(), "within the classes"),
        ("7.2", lambda p, q, w: w * p + (1 - w) * q, "their logarithms"),
        ("8.2", lambda track, n: np.concatenate([track[i::n].mean(0) for i in range(n)]), "frames in a row"),
        ("9.2", lambda clean, noisy: 10 * np.log10(clean.var() / (noisy - clean).var()), "not a variance"),
        ("10.2", lambda x, k: np.argsort(-x.mean(axis=0), kind="stable")[:k], "Square before"),
        ("12.2", lambda name: (name, *name.split("_")[:2]), "spaces between"),
        ("2.2", lambda patch: (patch[RING] > patch[1, 1]) @ 2 ** np.arange(8), "A tie"),
        ("2.2", lambda patch: np.packbits(patch[RING] >= patch[1, 1])[0], "lowest bit"),
        ("2.3", {"brighter": {"lbp_top"}, "more contrast": ..., "mirrored": ...}, "'brighter' lacks a name"),
    ],
)
def test_a_typical_mistake_is_named(number, answer, advice):
    verdict = check(number, answer)
    assert not verdict and advice in verdict.message


def test_a_blank_shows_the_target_and_a_students_text_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr(checking, "display", lambda content, raw: shown.append(content))

    def lbp_code(patch):
        patch[:] = 0  # which must not reach the next call

    check("2.2", lbp_code)
    assert shown[0]["text/plain"].endswith("lbp_code([[1, 9, 9], [1, 5, 9], [1, 1, 1]]) returns 7.")
    check("2.2", lambda patch: "<b>x</b>")
    assert "&lt;b&gt;x" in shown[1]["text/html"] and "<lambda>" not in shown[1]["text/html"]


@pytest.mark.parametrize("number", ["2.9", "2.0", "77.1", "two", "../2.1"])
def test_an_unknown_exercise_is_refused(number):
    with pytest.raises(ChavfError, match="there is no exercise"):
        check(number, 1)
