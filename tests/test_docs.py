"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest
import yaml

from chavf_lib import __version__
from chavf_lib.report.recorded import recorded

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def run_examples(page):
    scope = {"__name__": "__main__"}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S):
        assert len(code.splitlines()) < 30
        exec(code.replace('"smoke"', '"smoke", jobs=1'), scope)
    return scope


def test_the_guide_gets_from_files_to_words(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_examples("library.md")["words"] == ("thank you",)
    assert capsys.readouterr().out.startswith("['hello', 'thank you']\n1.0\n")


def test_the_feature_and_recognisers_of_ones_own_read_well_above_chance():
    pytest.importorskip("hmmlearn")
    scope = run_examples("extending.md")
    results = scope["experiment"].evaluate([scope[name] for name in ("rows", "logistic", "warping", "hmms")])
    assert min(result.accuracy.value for result in results) >= 30  # of ten phrases


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_of_results_agree_with_the_recorded_scores(page):
    text = page.read_text("utf-8")
    assert runpy.run_path(str(ROOT / "tools/results_tables.py"))["filled"](text) == text


@pytest.mark.parametrize("corpus", ["grid", "miracl-mouths", "avletters"])
def test_no_recorded_recipe_of_the_papers_beats_the_headlines_rival(corpus):
    rows = recorded(corpus=corpus)
    for protocol, tables in rows[rows["item"].str.fullmatch("sui_table[4-7]")].groupby("protocol"):
        rivals = rows.query(f"item == 'recipes' and group == 'by {protocol}, all clips' and row != 'plus'")
        assert rivals.empty or rivals["value"].max() >= tables["value"].max() - 0.01


def test_the_citation_and_the_changelog_have_the_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == __version__
    assert re.search(r"## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[1] == __version__


def test_each_package_uses_only_those_above_it_in_the_guide():
    table = (ROOT / "docs/library.md").read_text("utf-8").partition("## The packages")[2].partition("##")[0]
    order = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`.*?) \|", table)))
    assert sorted(order) == sorted(path.parent.name for path in ROOT.glob("chavf_lib/*/__init__.py"))
    for place, package in enumerate(order):
        source = "".join(path.read_text("utf-8") for path in (ROOT / "chavf_lib" / package).rglob("*.py"))
        assert not {*re.findall(r"(?m)^ *from chavf_lib\.(\w+)", source)} & {*order[place + 1 :]}, package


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
    for file, anchor in re.findall(r"\]\(([\w/-]+\.md)?#([^)]+)\)", page.read_text("utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (file or page.name)).read_text("utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
