"""Verdicts, paired means, stored measurements, and the estimate of a run's cost."""

import numpy as np
import pytest

from chavf_lib.corpora import Utterance
from chavf_lib.experiments import Estimate, Missing, Result, mean_gain
from chavf_lib.experiments.result import Trial
from chavf_lib.recognition.word_errors import Errors
from chavf_lib.report import runner
from chavf_lib.report.claims import CLAIMS
from chavf_lib.report.recorded import as_measurements, measured, write_csv


@pytest.mark.parametrize(
    ("part", "low", "high", "verdict"),
    [
        ("1a", 0.1, 3, "holds"),
        ("1a", 0, 0, "inconclusive"),
        ("1a", np.nan, np.nan, "inconclusive"),
        ("1a", -3, -0.1, "reversed"),
        ("2a", -2, 2, "holds"),
        ("2a", 2, 4, "inconclusive"),
        ("2a", 3.5, 9, "reversed"),
        ("12a", -2, -1, "holds"),
    ],
)
def test_verdicts(part, low, high, verdict):
    assert CLAIMS[part].verdict(low, high) == verdict


def test_the_weakest_difference_decides():
    holds, open_, lost = Estimate(1, 0.5, 2), Estimate(3, -1, 7), Estimate(-1, -2, -0.5)
    weakest = CLAIMS["7a"].weakest
    assert weakest([holds, open_]) == open_ and weakest([holds, lost, open_]) == lost
    assert weakest([lost, Missing("needs depth")]) == Missing("needs depth")


def test_a_mean_gain_is_paired_on_each_utterance():
    def result(errors):
        trials = [
            Trial(Utterance(str(i), "s", (), None), 0, (), (), Errors(10, e, 0, 0))
            for i, e in enumerate(errors)
        ]
        return Result("", "", 0, "", trials, {}, [])

    hard = np.random.default_rng(0).integers(7, size=40)
    assert mean_gain([result(hard), result(hard + 1)], [result(hard + 3)]) == pytest.approx(
        (25, 24.3, 25.7), abs=0.05
    )
    assert mean_gain([result(hard)], [Missing("needs audio")]) == Missing("needs audio")


def test_labels_stay_text_in_a_spreadsheet_and_come_back_unchanged(tmp_path):
    labels = ["-", "=1+1", "-5 dB", "'tis", "AA"]
    (tmp_path / "measurements").mkdir()
    write_csv(as_measurements({"row": label} for label in labels), tmp_path / "measurements/10.csv")
    assert ",'=1+1," in (tmp_path / "measurements/10.csv").read_text()
    assert measured(tmp_path)["row"].tolist() == labels


def test_the_paper_profile_prints_its_cost_before_any_work(tmp_path, monkeypatch, capsys):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(runner, "provenance", stop)
    hours = []
    for only in None, ["05"]:
        with pytest.raises(KeyboardInterrupt):
            runner.reproduce(tmp_path, {"profile": "paper"}, only)
        hours.append(float(capsys.readouterr().err.split("roughly ")[1].split(" core-hours")[0]))
    assert hours[0] > 10 * hours[1] > 0 and not list(tmp_path.iterdir())
