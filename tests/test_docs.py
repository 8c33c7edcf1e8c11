"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_librarys_examples_run(capsys):
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.S):
        exec(code.replace('"smoke"', '"smoke", jobs=1'), {})
    assert capsys.readouterr().out.count("Estimate(") == 2


def test_the_assignments_practice_never_sees_the_first_test_fold():
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/teaching.md").read_text("utf-8"), re.S)
    exec(code.replace('"grid"', '"simulated", profile="smoke", jobs=1'), scope := {})
    practice, fold = scope["practice"].corpus, scope["experiment"].folds[0]
    assert len(practice.speakers) > 1
    assert not {clip.utterance.speaker for clip in fold.test} & {*practice.speakers}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
