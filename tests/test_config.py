"""The files that users type: --config, AusTalk's transcripts and MIRACL's calibration."""

import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.calibration import read_calibration
from chavf_lib.corpora.simulator import RIG
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.config import read_config
from chavf_lib.mouth.depth import Camera, RgbdRig, StereoRig

CONFIG = """speakers: [1_1216, 007]
folds: 10
icp: false
transcripts: lists/said.csv
calibration:
  focal: 812.5
  baseline: 119.9
  centre: [320, 241.5]
"""
SHEET = "item,text\n1_1216_1_5_001,nine nine oh\n1_1216_1_5_002,two\n"
CALIBRATION = """depth sensor
580 0 330
0 580 250
0 0 1

color camera
520 0 320
0 520 260
0 0 1

rotation matrix
1 -0.004 0.009
0.004 1 0.015
-0.009 -0.015 1

translation vector
25.0  -2e-1  3.5 """

saved_anyhow = pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text, id="clean"),
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n"), id="windows"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="old-mac"),
        pytest.param(lambda text: text.replace("\n", " \n  \n") + "\n\n", id="spaces"),
        pytest.param(str.rstrip, id="no-final-newline"),
    ],
)


@pytest.fixture
def typed(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "typed.txt").write_bytes(text.encode(encoding))
        return tmp_path / "typed.txt"

    return write


def transcripts(path):
    for item in 1, 2:
        path.with_name(f"1_1216_1_5_00{item}-camera-0-left.mp4").touch()
    return [
        u.words for u in load_corpus("austalk", path.parent, calibration=RIG, transcripts=path).utterances
    ]


def refused(read, path, message):
    with pytest.raises(ChavfError, match=message) as caught:
        read(path)
    assert str(path) in str(caught.value) and "\n" not in str(caught.value)


@saved_anyhow
def test_config(typed, tmp_path, save):
    assert read_config(typed(save(CONFIG))) == {
        "speakers": ["1_1216", "007"],  # plain YAML would read 11216 and 7
        "folds": 10,
        "icp": False,
        "transcripts": tmp_path / "lists" / "said.csv",
        "calibration": StereoRig(Camera(812.5, (320, 241.5), (640, 480)), 119.9),
    }


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("", {}),
        ("---\n# nothing yet\n{}", {}),
        ("speakers: s1, s2  # café", {"speakers": ["s1", "s2"]}),
        ("speakers:\n  - s1", {"speakers": ["s1"]}),
        ("folds: '3'\nicp: Yes", {"folds": 3, "icp": True}),
        ("calibration: {focal: 720}", {"calibration": RIG}),
    ],
)
def test_config_spellings_and_defaults(typed, text, settings):
    assert read_config(typed(text)) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold: 3", "one of speakers, folds.*not 'fold'"),
        ("folds:3", "'key: value'"),
        ("icp: no\nfolds:\xa03\nspeakers: s1", "line 2.*plain spaces"),
        ("calibration:\n\tfocal: 800", "line 2.*indent with spaces"),
        ("folds: 3\nfolds: 4", "folds is given twice"),
        ("folds: 1", "at least 2"),
        ("folds: 2.5", "whole number"),
        ("icp: maybe", "icp must be one of true, false"),
        ("speakers:", "speakers needs a value"),
        ("transcripts:", "one file"),
        ("calibration: {baseline: 120}", "needs focal"),
        ("calibration: {focal: 3.8 mm}", "focal must be given in numbers"),
        ("calibration:\n  focal: 812,5", "focal length must be a positive number"),
        ("calibration: {focal: 800, baseline: 0.12}", "baseline must be in millimetres"),
        ("calibration: {focal: 800, size: 640}", "width and height"),
    ],
)
def test_bad_config(typed, text, message):
    refused(read_config, typed(text), message)


@saved_anyhow
def test_transcripts(typed, save):
    assert transcripts(typed(save(SHEET))) == [("nine", "nine", "oh"), ("two",)]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + SHEET.replace(",", ";") + ";\n;\n",
        SHEET.replace(",", "\t"),
        "What was said, by item\n\n" + SHEET.replace("\n", ",\n"),
        'Text, Notes, Item \n"Nine, nine, oh.", cough, 1_1216_1_5_001\nTWO,,1_1216_1_5_002',
    ],
)
def test_transcripts_from_a_spreadsheet(typed, text):
    assert transcripts(typed(text)) == [("nine", "nine", "oh"), ("two",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "columns item and text"),
        (SHEET.replace("two", "2"), "line 3: spell '2'"),
        (SHEET.replace("two", "two, one"), "line 3 has more cells"),
        (SHEET.replace("1_1216_1_5_002", "2"), "line 3: '2' is not an item"),
        (SHEET.replace("002", "001"), "line 3.*another text"),
    ],
)
def test_bad_transcripts(typed, text, message):
    refused(transcripts, typed(text), message)


@saved_anyhow
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_calibration(typed, save, case):
    depth, colour = Camera(580, (330, 250), (640, 480)), Camera(520, (320, 260), (640, 480))
    expected = RgbdRig(depth, colour, translation=(25, -0.2, 3.5))
    assert read_calibration(typed(save(case(CALIBRATION)))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "0 numbers"), (CALIBRATION[:-5], "29 numbers"), (CALIBRATION.replace(".", ","), "'-0,004'")],
)
def test_bad_calibration(typed, text, message):
    refused(read_calibration, typed(text), message)


@pytest.mark.parametrize("read", [read_config, transcripts, read_calibration])
def test_another_encoding_is_named(typed, read):
    refused(read, typed("# café\n", "cp1252"), "UTF-8")
