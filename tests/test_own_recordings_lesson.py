"""Lesson 12 keeps whatever a user brought or trained."""

import shutil

import pytest

from chavf_lib.locations import shipped
from chavf_lib.report.notebooks import read

NOTEBOOK = read(shipped("notebooks") / "12_your_own_recordings.ipynb")
CELLS = [cell.source for cell in NOTEBOOK.cells if cell.cell_type == "code" and not cell.metadata.get("tags")]


def run(cells):
    scope = {"profile": "smoke", "out": None}
    for cell in cells:
        exec(cell, scope)
    return scope


def files(folder):
    """Gives each file's content and time, apart from the contact sheet, which is drawn anew."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != "sheet.png"]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_every_cell_runs_twice_and_a_second_run_with_plus_keeps_the_users_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run(cell for cell in CELLS for _ in range(2))
    home = tmp_path / "my_recordings"
    assert str(home) in capsys.readouterr().out
    assert {path.name for path in home.glob("*.chavf")} == {"lips.chavf", "lips-2.chavf"}

    (home / "clips/hello 1.mp4").rename(home / "clips/mine.mp4")
    sheet = home / "clips/corpus.csv"
    sheet.write_text(sheet.read_text().replace("hello 1", "mine").replace(",", ";"))
    shutil.copy(home / "clips/mine.mp4", home / "new/first.mp4")
    before = files(home)
    run(cell.replace("--recipe dct-lda", "--recipe plus") for cell in CELLS)
    after = files(home)
    assert after.pop(home / "lips-3.chavf") and after == before
    assert "lips-3.chavf: plus trained on 12" in capsys.readouterr().out


@pytest.mark.parametrize(("status", "error"), [(130, KeyboardInterrupt), (1, RuntimeError)])
def test_an_interrupted_or_failed_command_stops_the_lesson(tmp_path, monkeypatch, status, error):
    monkeypatch.chdir(tmp_path)
    scope = run(CELLS[:2])
    scope["main"] = lambda arguments: status
    with pytest.raises(error):
        scope["chavf"]("train")
