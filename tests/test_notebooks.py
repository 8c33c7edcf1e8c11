"""The lessons themselves: that they run, what they leave, and what is committed."""

import json
import re

import cv2
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from chavf_lib.corpora.simulator import PHRASES, Take
from chavf_lib.locations import shipped
from chavf_lib.report import recording
from chavf_lib.report.claims import CLAIMS, UNTESTED, verdicts
from chavf_lib.report.notebooks import displays, list_notebooks, outputs, read
from chavf_lib.report.recorded import measured, printed, recorded
from chavf_lib.report.runner import reproduce

LESSONS = list_notebooks(shipped("notebooks"))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return reproduce(tmp_path_factory.mktemp("report"), {"profile": "smoke"}).parent


def test_every_table_and_figure_of_both_papers_is_made(report):
    figures = [*(f"sui_fig{n}" for n in range(1, 11)), *(f"ahmad_fig{n}" for n in range(1, 6))]
    for name in figures:
        assert cv2.imread(report / f"figures/{name}.png").std() > 10
        assert (report / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    for number in range(1, 9):
        assert len(pd.read_csv(report / f"tables/sui_table{number}.csv")) > 1
        assert r"\begin{tabular}" in (report / f"tables/sui_table{number}.tex").read_text("utf-8")
    assert pd.read_csv(report / "tables/ahmad_fig5_table.csv")["accuracy"].count() == 2 * 20


def test_table_5_has_the_papers_28_rows_and_one_of_the_users_own(report):
    table = pd.read_csv(report / "tables/sui_table5.csv").set_index(["modality", "feature"])
    paper = printed().query("item == 'sui_table5'").set_index(["group", "row"])
    assert len(paper) == table["paper"].count() == 28
    assert table.loc[paper.index, "paper"].tolist() == paper["value"].tolist()
    assert table.loc[paper.index, "dimension"].tolist() == paper["dimension"].tolist()
    assert ((table["low"] <= table["accuracy"]) & (table["accuracy"] <= table["high"])).all()
    assert len(table.loc["your own"]) == 1 and set(table["corpus"]) == {"simulated"}


def test_every_claim_is_measured_and_the_simulator_decides_none(report):
    found = verdicts(measured(report))
    assert sorted(found["row"]) == sorted(CLAIMS) and set(found["verdict"]) == {"simulated"}
    index = BeautifulSoup((report / "index.html").read_bytes(), "html.parser")
    columns = [cell.text for cell in index.find(id="scorecard").find_next("table").select("th")]
    assert columns[2:] == [f"recorded: {name}" for name in sorted(set(recorded()["corpus"]))]


def test_no_lesson_warns_or_leaves_a_widget(report):
    for lesson in LESSONS:
        assert not [out.text for out in outputs(read(report / lesson.saved)) if out.get("name") == "stderr"]
        assert "jupyter.widget" not in (report / lesson.saved).read_text("utf-8")


def test_recording_a_corpus_without_depth_or_sound_says_what_it_lacks(tmp_path, monkeypatch):
    for speaker in range(3):
        for number in 1, 2, 3:
            folder = tmp_path / f"data/miracl-mouths/F0{speaker}/phrases/0{number}/01"
            folder.mkdir(parents=True)
            for frame, image in enumerate(Take(speaker, PHRASES[number]).mouth().gray[::3], 1):
                cv2.imwrite(folder / f"color_{frame:03}.jpg", image)
    monkeypatch.setenv("CHAVF_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(recording, "MEASURING", ("05", "09", "10"))
    [path] = recording.record(tmp_path / "measurements", [], {"profile": "smoke", "jobs": 1})

    rows = measured(tmp_path)
    assert path.name == "miracl-mouths.csv" and set(rows["corpus"]) == {"miracl-mouths"}
    assert set(rows[rows["value"].notna()]["group"]) == {"gray", ""} and rows["commit"].notna().all()
    notes = verdicts(rows).query("verdict == @UNTESTED").set_index("row")["note"].to_dict()
    assert notes == {"6b": "needs depth"} | {part: "needs audio" for part in CLAIMS if int(part[:-1]) >= 12}
    assert UNTESTED not in verdicts(rows).query("row == '6a'")["verdict"].tolist()

    list(recording.record(tmp_path / "measurements", [], {"profile": "smoke", "jobs": 1}, ["05", "11"]))
    more = measured(tmp_path)
    assert sorted(more[~more["item"].str.startswith("plus")]["row"]) == sorted(rows["row"])
    assert more.query("item == 'plus_table'")["value"].count() == 7


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.number)
def test_a_committed_lesson_has_the_outputs_of_a_simulated_run(lesson):
    content = read(lesson.path)
    assert set(lesson.makes) <= set(displays(content)) and lesson.path.stat().st_size < 700_000
    assert all(cell.execution_count for cell in content.cells if cell.cell_type == "code")
    shown = json.dumps(list(outputs(content)))
    assert set(re.findall(r"this run: ([\w-]+)", shown)) <= {"simulated"}
    assert "jupyter.widget" not in json.dumps(content) and "not yet right" not in shown
    pictures = [out for out in outputs(content) if {"image/png", "image/gif"} & {*out.get("data", {})}]
    assert all(out.metadata.chavf.alt not in ("", out.metadata.chavf.caption) for out in pictures)
    assert not re.search(r'["\s](/home|/tmp|/root|/Users|[A-Z]:\\\\)', shown)


def test_each_recorded_corpus_has_every_claim_from_a_clean_commit():
    assert len(recorded())
    for _, rows in recorded().groupby("corpus"):
        assert sorted(verdicts(rows)["row"]) == sorted(CLAIMS)
        assert rows["commit"].str.fullmatch("[0-9a-f]{12}").all()
