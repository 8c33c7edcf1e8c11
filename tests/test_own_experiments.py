"""A researcher's own arrays, features, split and recipe through the command line, and `chavf compare`."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from chavf_lib import __version__
from chavf_lib.corpora.simulator import RATE
from chavf_lib.features import dynamic_dct

RECIPE = """
from sklearn.dummy import DummyClassifier
from chavf_lib import Branch, Recipe
from beside import rows
print("loading")
constant = Recipe("constant", [Branch(rows)], recogniser=DummyClassifier())
"""


@pytest.fixture
def write_sheet(small_corpus, tmp_path):
    """Writes 4 speakers' arrays and features, with a sheet of some of their columns."""

    def write(*columns):
        rows = []
        for number, u in enumerate(small_corpus("phrases", speakers=4).utterances):
            np.save(tmp_path / f"={number}.npy", video := u.recording.mouth().gray)
            np.savez(tmp_path / f"{number}.npz", dynamic_dct(video))
            split = "test" if u.speaker == "sim003" else "train"
            cells = {"video": f"={number}.npy", "features": f"{number}.npz", "split": split}
            rows.append(
                {"speaker": u.speaker, "text": u.words[0], "rate": RATE} | {c: cells[c] for c in columns}
            )
        with (tmp_path / "corpus.csv").open("w", newline="") as file:
            (writer := csv.DictWriter(file, list(rows[0]))).writeheader()
            writer.writerows(rows)
        return "--corpus folder --root ."

    return write


def as_json(chavf, line):
    status, out, err = chavf(f"{line} --json")
    assert status == 0, err
    return json.loads(out)


def test_two_recipes_on_arrays_are_compared_clip_by_clip(chavf, write_sheet, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "my recipes").mkdir()
    (tmp_path / "my recipes/mine.py").write_text(RECIPE)
    (tmp_path / "my recipes/beside.py").write_text("def rows(video): return video.mean(axis=2)")
    line = f"evaluate {write_sheet('video')} --profile default"
    ours = as_json(chavf, f"{line} --recipe plus --hypotheses a.csv")
    for _ in range(2):
        theirs = as_json(chavf, f"{line} --recipe 'my recipes/mine.py:constant' --hypotheses b.csv")
    assert (theirs["recipe"], theirs["accuracy"], theirs["version"]) == ("constant", 33.33, __version__)
    assert Path("b.csv").read_text().splitlines()[0] == "clip,speaker,fold,reference,hypothesis"
    assert all(row["clip"].startswith("'=") for row in csv.DictReader(Path("b.csv").read_text().splitlines()))
    found = as_json(chavf, "compare a.csv b.csv")
    assert found["accuracies"] == [ours["accuracy"], theirs["accuracy"]] and found["utterances"] == 12
    assert (
        found["gain"] == pytest.approx(ours["accuracy"] - theirs["accuracy"], abs=0.011) and found["gain"] > 0
    )
    assert as_json(chavf, "compare b.csv a.csv")["interval"] == [-end for end in found["interval"][::-1]]
    assert (
        "has no Recipe in a variable other; it has constant"
        in chavf(f"{line} --recipe 'my recipes/mine.py:other'")[2][-1]
    )
    assert (
        "holds no code"
        in chavf("train --corpus folder --root . --recipe 'my recipes/mine.py:constant' --model m")[2][-1]
    )
    assert "left alone" in chavf(f"{line} --recipe plus --hypotheses corpus.csv")[2][0]


def test_a_split_is_obeyed_by_evaluate_and_train(chavf, write_sheet):
    corpus = write_sheet("video", "split")
    found = as_json(chavf, f"evaluate {corpus} --recipe lbp-svm")
    assert (found["protocol"], found["utterances"], found["folds"]) == ("split", 3, 1)
    assert "trained on 9 " in chavf(f"train {corpus} --recipe lbp-svm --model m")[1]


@pytest.mark.parametrize(
    ("columns", "refusal"), [(["features"], "--recipe features"), (["features", "video"], "--modality gray")]
)
def test_features_are_read_or_the_recipe_is_refused(columns, refusal, chavf, write_sheet):
    line = f"evaluate {write_sheet(*columns)} --profile default"
    found = as_json(chavf, f"{line} --recipe features")
    assert (found["modality"], found["utterances"]) == ("features", 12) and found["accuracy"] > 60
    status, _, [error] = chavf(f"{line} --recipe plus")
    assert status == 1 and refusal in error
    assert chavf(f"{line} --recipe lbp-svm --modality gray")[0] == ("video" not in columns)


OURS = "clip,speaker,fold,reference,hypothesis\ns1/a,s1,1,bin red,bin red\ns1/b,s1,1,lay blue,lay red\n"


def test_another_systems_rows_need_only_clip_and_hypothesis(chavf):
    Path("a.csv").write_text(OURS)
    Path("b.csv").write_text(
        '\ufeffScore;Hypothesis;Clip\r\n1;;s1\\b\r\n2;"Bin, RED now?";s1\\a\r\n', "utf-8"
    )
    found = as_json(chavf, "compare a.csv b.csv")
    assert (found["accuracies"], found["gain"], found["part"]) == ([75, 25], 50, "words")
    assert as_json(chavf, "compare a.csv b.csv --part phrases")["accuracies"] == [50, 0]
    assert "gains +50.0 points" in chavf("compare a.csv b.csv")[1]
    low, high = as_json(chavf, "compare a.csv a.csv")["interval"]
    assert low < 0 < high


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        ("clip,hypothesis\ns1/a,bin", "b.csv lacks 1 clip(s) of the other file, such as s1/b"),
        (OURS + "s1/c,s1,1,set,set", "a.csv lacks 1 clip(s)"),
        (OURS + "s1/a,s1,1,set,set", "line 4: s1/a is on an earlier line"),
        (OURS.replace("lay blue", "lay green"), "differ in their reference"),
        (OURS.replace("s1/b,s1", "s1/b,"), "line 3: its speaker is empty"),
        ("clip,words\ns1/a,bin", "names the columns clip and hypothesis"),
        ("clip,hypothesis\n", "no rows"),
    ],
)
def test_files_that_do_not_pair_are_refused(theirs, message, chavf):
    Path("a.csv").write_text(OURS)
    Path("b.csv").write_text(theirs)
    status, out, [error] = chavf("compare a.csv b.csv")
    assert (status, out) == (1, "") and message in error


def test_htk_is_given_no_vector_that_it_would_refuse(chavf, write_sheet):
    status, _, [error] = chavf(f"export {write_sheet('video')} --recipe lbp-svm --out htk")
    assert (
        status == 1 and "more than 1,250 values, and these have 1,770" in error and not Path("htk").exists()
    )
