import json
import subprocess
import sys

import pytest

from chavf_lib.corpora.simulator import DIGIT_STRINGS, Take
from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.recognition import count_errors


def test_evaluate_prints_one_object_or_a_sentence(chavf):
    status, out, _ = chavf("evaluate --recipe dct-lda --modality gray --json")
    found = json.loads(out)
    assert status == 0
    assert (found["protocol"], found["utterances"], found["rejected"]) == ("speakers", 24, 0)
    assert (found["modality"], found["simulated"], found["words"]) == ("gray", True, 96)
    wrong = found["substitutions"] + found["deletions"] + found["insertions"]
    assert found["accuracy"] == pytest.approx(100 * (1 - wrong / 96), abs=0.01)
    assert found["interval"][0] <= found["accuracy"] <= found["interval"][1]
    _, text, _ = chavf("evaluate --recipe dct-lda --modality gray")
    assert f"{100 * (1 - wrong / 96):.1f}% word accuracy" in text and "Simulated" in text


def test_train_then_transcribe(chavf, tmp_path):
    takes = {"first.mp4": Take(0, DIGIT_STRINGS[0], 1), "last.mp4": Take(1, DIGIT_STRINGS[1], 1)}
    for name, take in takes.items():
        write_video(tmp_path / name, (take.shot(index).gray for index in range(len(take))))
    (tmp_path / "bad.mp4").write_text("not a video")
    assert chavf("train --recipe dct-lda --model lips")[:2] == (
        0,
        "lips: dct-lda trained on 72 simulated utterances, 0 rejected; it can use --audio\n",
    )
    status, out, err = chavf("transcribe --model lips first.mp4 bad.mp4 gone.mp4 last.mp4")
    read = dict(line.split("\t") for line in out.splitlines())
    assert status == 1 and list(read) == list(takes)
    assert [line.split(": ")[:2] for line in err] == [["chavf", "bad.mp4"], ["chavf", "gone.mp4"]]
    assert sum(count_errors(take.words, read[name].split()).credit for name, take in takes.items()) >= 6
    assert chavf("transcribe --model lips last.mp4") == (0, f"last.mp4\t{read['last.mp4']}\n", [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate --recipe chavf --corpus grd", "corpus must be one of simulated, grid"),
        ("evaluate --recipe chav", "recipe must be one of dct-lda, chavf"),
        ("evaluate --recipe chavf --profile huge", "profile must be one of smoke"),
        ("evaluate --recipe chavf --modality audio", "modality must be one of gray, depth, both,"),
        ("evaluate --recipe chavf --protocol luck", "protocol must be one of speakers"),
        ("evaluate --recipe chavf --protocol repetitions", "at least two repetitions"),
        ("evaluate --recipe chavf --part poems", "must be one of digits, phrases"),
        ("evaluate --recipe chavf --jobs 0", "jobs must be a whole number"),
        ("evaluate --recipe chavf --config gone.yaml", "gone.yaml: No such file"),
        ("evaluate --recipe lbp-svm", "needs isolated phrases"),
        ("evaluate --recipe chavf --corpus grid --root gone", "holds no usable"),
        ("evaluate --recipe chavf --corpus grid --root s1 --modality depth", "needs depth, which grid"),
        ("evaluate --recipe chavf --corpus grid --root s1", "none of the 2 recordings can be used"),
        ("train --recipe lbp-svm --model lips", "needs isolated phrases"),
        ("train --recipe chavf --model s1/bbaf2n.mpg", "left alone"),
        ("evaluate --recipe chavf --corpus grid --root s1 --protocol speakers", "has only one (s1)"),
        ("export --recipe chavf --out s1", "left alone"),
        ("data check grid --root s1 --limit 0", "--limit must be a whole number"),
        ("data check grid --root s1 --out s1/bbaf2n.mpg", "must end in .png"),
        ("data fetch grd", "corpus must be one of"),
        ("transcribe --model gone a.mp4", "gone: No such file"),
        ("transcribe --model s1/bbaf2n.mpg a.mp4", "not a chavf model"),
    ],
)
def test_a_mistake_gets_one_line(line, message, chavf, tmp_path):
    (tmp_path / "s1").mkdir()
    for name in ("bbaf2n.mpg", "bbaf3s.mpg"):
        (tmp_path / "s1" / name).write_text(name)
    status, out, err = chavf(line)
    [said] = err
    assert (status, out) == (1, "") and message in said


def test_help_imports_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "chavf_lib", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "transcribe" in done.stdout and "chavf_lib.cli" in done.stderr and "numpy" not in done.stderr
