"""What a corpus.csv or corpus.xlsx lists: arrays, splits, features, and cells as Excel saves them."""

import numpy as np
import openpyxl
import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.recordings.boxed import read_boxes
from chavf_lib.corpora.simulator import Take
from chavf_lib.corpora.simulator.films import write_video
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth import find_mouth

CLIP = np.random.default_rng(0).integers(256, size=(20, 50, 50), dtype=np.uint8)


@pytest.fixture
def listed(tmp_path):
    """Loads the lines of a sheet, beside the clips a.npy, b.npy and c.npy."""
    for name in "abc":
        np.save(tmp_path / f"{name}.npy", CLIP)

    def load(*lines):
        (tmp_path / "corpus.csv").write_text("\n".join(lines), "utf-8")
        return load_corpus("folder", tmp_path)

    return load


def workbook(path, *tables):
    book = openpyxl.Workbook()
    for table in tables:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(path)
    return path


def ramp(rows, rate, width=2):
    """Features that tell the time."""
    return np.tile(np.arange(rows)[:, None] / rate, width)


def test_an_array_is_cropped_unless_its_cell_says_no(listed, tmp_path):
    np.savez(tmp_path / "face.npz", data=[Take(0, ("oh",)).shot(0).gray] * 3)
    corpus = listed("video,speaker,text,cropped,rate", "a.npy,Al,oh,,30", "face.npz,Bo,oh,no")
    crops, face = (utterance.recording for utterance in corpus.utterances)
    assert corpus.entry.streams == ["gray"] and (crops.cropped, face.cropped) == (True, False)
    assert np.array_equal(crops.mouth().gray, CLIP) and crops.audio() is None
    assert (crops.mouth().rate, crops.mouth().notes, face.mouth().rate) == (30, (), 25)
    assert np.array_equal(face.mouth().gray, find_mouth(list(face.frames())).gray)


@pytest.mark.parametrize(("cell", "noted"), [("", False), ("29.97", False), ("25", True)])
def test_a_video_keeps_its_rate_and_says_so(cell, noted, listed, tmp_path):
    write_video(tmp_path / "a.mp4", CLIP, rate=30)
    [utterance] = listed("video,speaker,text,cropped,rate", f"a.mp4,Al,oh,yes,{cell}").utterances
    mouth = utterance.recording.mouth()
    assert mouth.rate == 30 and ["given as 25" in note for note in mouth.notes] == [True] * noted


@pytest.mark.parametrize(
    ("cells", "splits"),
    [
        ("train dev test", "train dev test"),
        ("Training VAL Test.", "train dev test"),
        ("train validation eval", "train dev test"),
        ("train eval test", "train dev test"),
        ("train train Eval", "train train test"),
    ],
)
def test_splits(cells, splits, listed):
    lines = (f"{name}.npy,Al,oh,{cell}" for name, cell in zip("abc", cells.split(), strict=True))
    corpus = listed("video,speaker,text,Split", *lines, "Filmed in May")
    assert [u.split for u in corpus.utterances] == splits.split() and corpus.entry.protocols[0] == "split"


def test_empty_columns_change_nothing(listed):
    corpus = listed("video,speaker,text,split,features,start,end,labels", "a.npy,Al,oh,,,,,")
    assert corpus.utterances[0].split is None
    assert (corpus.entry.protocols, corpus.entry.streams) == (["speakers", "utterances"], ["gray"])


@pytest.mark.parametrize(
    ("cell", "message"), [("", "it is empty"), ("holdout", "not 'holdout'"), ("eval", "not 'eval'")]
)
def test_a_row_without_a_clear_split_stops_the_run(cell, message, listed):
    with pytest.raises(ChavfError, match=f"line 4: the split must be.*{message}"):
        listed("video,speaker,text,split", "a.npy,Al,oh,dev", "b.npy,Al,oh,test", f"c.npy,Al,oh,{cell}")


def test_a_clip_in_two_splits_is_in_neither(listed):
    corpus = listed("video,speaker,text,split", "a.npy,Al,oh,train", "b.npy,Al,oh,test", "./a.npy,Al,oh,test")
    assert [utterance.name for utterance in corpus.utterances] == ["b.npy"]
    assert corpus.rejected == {"a.npy": "lines 2 and 4 of corpus.csv give it different splits"}


def test_features_without_video(listed, tmp_path):
    np.save(tmp_path / "f.npy", ramp(9, 50))
    corpus = listed("features,speaker,text,rate", "f.npy,Al,oh,50")
    [utterance] = corpus.utterances
    mouth = utterance.recording.mouth()
    assert (utterance.name, corpus.entry.streams, mouth.gray.shape) == ("f.npy", ["features"], (9, 0, 0))
    assert mouth.rate == 50 and np.array_equal(mouth.features, ramp(9, 50))


@pytest.mark.parametrize(
    ("rows", "rate", "cell"), [(20, 10, ""), (22, 10, ""), (18, 10, ""), (100, 50, "50"), (49, 25, "")]
)
def test_features_beside_a_video_get_its_times(rows, rate, cell, listed, tmp_path):
    write_video(tmp_path / "a.mp4", CLIP, rate=10)
    np.savez(tmp_path / "f.npz", features=ramp(rows, rate), label=3)
    corpus = listed("video,speaker,text,features,cropped,rate", f"a.mp4,Al,oh,f.npz,yes,{cell}")
    mouth = corpus.utterances[0].recording.mouth()
    assert {"gray", "features"} <= {*corpus.entry.streams} and corpus.utterances[0].recording.cropped
    assert mouth.gray.shape == CLIP.shape and not mouth.notes
    assert mouth.features[:, 0] == pytest.approx(np.minimum(mouth.times, (rows - 1) / rate))


@pytest.mark.parametrize(
    ("video", "features", "message"),
    [
        ("a.npy", ramp(23, 25), "f.npy has 23 rows.*the video has 20 frames"),
        ("a.npy", np.full((20, 2), np.nan), "f.npy holds NaN"),
        ("", ramp(1600, 25), "limit of 60 s"),
    ],
)
def test_features_that_do_not_fit(video, features, message, listed, tmp_path):
    np.save(tmp_path / "f.npy", features)
    [utterance] = listed("video,speaker,text,features", f"{video},Al,oh,f.npy").utterances
    with pytest.raises(RecordingError, match=message):
        utterance.recording.mouth()


def test_rows_whose_features_are_unlike_the_rest_are_rejected(listed, tmp_path):
    for name, width in ("wide", 3), ("f", 2), ("g", 2):
        np.save(tmp_path / f"{name}.npy", ramp(20, 25, width))
    clips = ",wide.npy", ",f.npy", "a.npy,g.npy", "b.npy,", ",c.npy"
    corpus = listed("speaker,text,video,features", *(f"Al,oh,{cells}" for cells in clips))
    assert [u.name for u in corpus.utterances] == ["f.npy", "a.npy"] and corpus.entry.streams == ["features"]
    assert "have 3 values a frame, while those of 2 row(s) have 2" in corpus.rejected["wide.npy"]
    assert "no features, while other rows have" in corpus.rejected["b.npy"]
    assert "shape (20, 50, 50)" in corpus.rejected["c.npy"]


def test_no_name_or_reason_holds_an_absolute_path(listed, tmp_path, tmp_path_factory):
    away = tmp_path_factory.mktemp("private")
    for name in "x/a.npy", "y/a.npy", "y/d.npy", "y/e.mp4", "y/rig.yaml":
        (away / name).parent.mkdir(exist_ok=True)
        (away / name).touch()
    usable = ["a.npy", tmp_path / "b.npy", away / "x/a.npy", away / "y/a.npy", away / "y/d.npy"]
    others = [away / "y/d.npy", away / "gone.npy", r"C:\private\lost.npy"]
    corpus = listed("video,speaker,text", *(f"{path},Al,oh" for path in usable + others))
    assert [u.name for u in corpus.utterances] == ["a.npy", "b.npy", "x/a.npy", "y/a.npy", "d.npy"]
    assert set(corpus.rejected) == {"corpus.csv, line 7", "gone.npy", "lost.npy"}
    assert "private" not in str(corpus.rejected)

    (tmp_path / "boxes.csv").write_text(f"recording,left,top,width,height\n{away}/y/a.npy,0,0,9,9")
    assert list(read_boxes(tmp_path / "boxes.csv", [u.name for u in corpus.utterances])) == ["y/a.npy"]
    with pytest.raises(ChavfError, match=r"e\.mp4: rig\.yaml: calibration needs focal"):
        listed("video,speaker,text,right,calibration", f"{away}/y/e.mp4,Al,oh,a.npy,{away}/y/rig.yaml")


def as_excel_saves(line):
    return line.encode("cp1252", errors="replace").decode("ascii")


@pytest.mark.parametrize(
    "cells", ["Paweł,hello", "Al,dziękuję", "Al,źle", "Al,say 你好", "Al,ja \u0438 ty", "Li 李,hello"]
)
def test_a_cell_that_lost_some_letters_stops_the_run(cells, listed):
    assert len(listed("video,speaker,text", "a.npy,Al,oh", f"b.npy,{cells}").utterances) == 2
    with pytest.raises(ChavfError, match=r"line 3: .* lost letters.*CSV UTF-8"):
        listed("video,speaker,text", "a.npy,Al,oh", as_excel_saves(f"b.npy,{cells}"))


def test_a_cell_that_lost_all_its_letters_rejects_its_row(listed):
    lines = "b.npy,李,oh", "c.npy,Al,你好", "一.npy,Al,one", "二.npy,Al,two"
    corpus = listed("video,speaker,text", "a.npy,Al,oh", *map(as_excel_saves, lines))
    assert len(corpus.utterances) == 1
    assert ["CSV UTF-8" in reason for reason in corpus.rejected.values()] == [True] * 4


@pytest.mark.parametrize("text", ["How are you?", "How are you ?", "How? Are you?!", "“How are you??”"])
def test_a_question_is_no_lost_letter(text, listed):
    assert listed("video,speaker,text", f"a.npy,Al,{text}").utterances[0].words == ("how", "are", "you")


def test_a_question_in_a_script_without_spaces(listed):
    assert listed("video,speaker,text", "a.npy,Al,你好吗?我很好").utterances[0].words == ("你好吗", "我很好")


def test_a_workbook_is_read_as_text(listed, tmp_path):
    table = [
        [],
        ["My clips"],
        [None, "Video", "Speaker", "Text", "Cropped", "FPS"],
        [None, "a.npy", "007", "NA", True, 29.97],
        [None, "b.npy", 1.0, 7, None, 30],
        [],
        [None, "c.npy", "李", "None"],
        [None, "gone.npy", 1, "oh"],
    ]
    workbook(tmp_path / "corpus.xlsx", [["Notes"]], table)
    corpus = load_corpus("folder", tmp_path)
    assert [(u.speaker, *u.words, u.recording.mouth().rate) for u in corpus.utterances] == [
        ("007", "na", 29.97),
        ("1", "7", 30),
        ("李", "none", 25),
    ]
    assert corpus.rejected == {"gone.npy": "there is no file or folder gone.npy (corpus.xlsx, line 8)"}

    beside = listed("video,speaker,text", "a.npy,Al,oh")
    assert beside.speakers == ["Al"] and "only corpus.csv is read" in beside.rejected["corpus.xlsx"]
    assert load_corpus("folder", tmp_path / "corpus.xlsx").speakers == corpus.speakers


def test_other_sheets_may_be_workbooks(tmp_path):
    table = [["recording", "left", "top", "width", "height"], ["a.mp4", 1, 2.0, 30, "40"]]
    assert read_boxes(workbook(tmp_path / "boxes.xlsx", table), ["a.mp4"]) == {"a.mp4": (1, 2, 30, 40)}


def test_a_workbook_that_cannot_be_used(tmp_path):
    table = [["video", "speaker", "text"], ["a.npy", "Al", "oh"]]
    with pytest.raises(ChavfError, match="a table in each of the worksheets"):
        load_corpus("folder", workbook(tmp_path / "corpus.xlsx", table, table))
    (tmp_path / "corpus.xlsx").write_text("video,speaker,text")
    with pytest.raises(ChavfError, match=r"corpus\.xlsx cannot be read"):
        load_corpus("folder", tmp_path)
