"""Charts show the values and intervals that they are given."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from chavf_lib.report.plots import charts, phones

ROWS = pd.DataFrame(
    {
        "row": ["b", "a", "c"],
        "x": [1, 2, 3],
        "value": [50.0, 20, 99],
        "low": [49.0, -5, 80],
        "high": [70.0, 21, 100],
    }
)
ENDS = ROWS[["low", "high"]].to_numpy().tolist()


@pytest.fixture
def axis():
    yield plt.subplots()[1]
    plt.close("all")


def test_a_curve_runs_through_the_values_in_a_band_of_the_intervals(axis):
    others = ROWS.assign(row="left out", value=0)
    charts.curves(axis, pd.concat([ROWS.assign(row="shown"), others]), "x", ["shown"])
    assert axis.lines[0].get_xydata().tolist() == [[1, 50], [2, 20], [3, 99]]
    [band] = axis.collections
    corners = pd.DataFrame(band.get_paths()[0].vertices).groupby(0)[1]
    assert corners.agg(["min", "max"]).to_numpy().tolist() == ENDS


def test_bars_have_the_values_and_intervals(axis):
    charts.bars(axis, ROWS)
    assert [bar.get_height() for bar in axis.patches] == [50, 20, 99]
    assert [list(line.get_ydata()) for line in axis.lines] == ENDS


def test_dots_have_the_values_and_intervals_and_a_missing_interval_is_left_out(axis):
    lone = pd.DataFrame({"row": ["d"], "value": [7.0]})
    charts.dots(axis, pd.concat([ROWS, lone]), ["b", "a", "c", "d"])
    dots, *intervals, last = axis.lines
    assert list(dots.get_xdata()) == [50, 20, 99, 7]
    assert [list(line.get_xdata()) for line in intervals] == ENDS and np.isnan(last.get_xdata()).all()


def test_a_confusion_matrix_has_the_shares_of_each_row_under_their_names(axis):
    counts = pd.DataFrame([[6, 0, 2], [1, 3, 0]], ["P", "F"], ["P", "F", "-"])
    matrix = phones.confusion(counts).axes[0]
    said, read = (
        [label.get_text() for label in get()] for get in (matrix.get_yticklabels, matrix.get_xticklabels)
    )
    shares = pd.DataFrame(matrix.collections[0].get_array(), said, read)
    assert shares.loc[["P", "F"], ["P", "F", "deleted"]].to_numpy().tolist() == [[75, 0, 25], [25, 75, 0]]


def test_the_runner_and_the_contact_sheet_import_neither_seaborn_nor_the_course():
    code = "import sys, chavf_lib.report.runner, chavf_lib.report.contact_sheet; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "chavf_lib.report.lesson" in modules and not {"seaborn", "chavf_lib.course"} & {*modules}
