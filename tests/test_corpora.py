"""One suite for all loaders, on small simulated trees and on real corpora; then each loader by itself."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from chavf_lib.corpora import load_corpus, manifest
from chavf_lib.corpora.simulator import DIGIT_STRINGS, PHRASES, RIG, Take
from chavf_lib.corpora.simulator.films import write_austalk, write_video, write_vidtimit
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.clips import prepare
from chavf_lib.experiments.folds import default_protocol

SETTINGS = {"austalk": {"calibration": RIG}}  # the simulator's, and not the real camera's
MATRIX = "720 0 319.5\n0 720 239.5\n0 0 1"
CALIBRATION = f"depth\n{MATRIX}\ncolor\n{MATRIX}\nrotation\n1 0 0\n0 1 0\n0 0 1\ntranslation\n0 0 0"


def place(root, name):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    return root / name


def shots(speaker):
    take = Take(speaker, ("hello",))
    return [take.shot(index) for index in range(0, 32, 4)]


def crops(speaker, words=("hello",)):
    return Take(speaker, words).mouth().gray[::4]


def write_grid(root):
    for speaker, stem in enumerate(["bbaf2n", "swwzzs"]):
        write_video(place(root, f"s{speaker + 1}/{stem}.mp4"), (s.gray for s in shots(speaker)), rate=25)


def write_miracl(root):
    place(root, "calib.txt").write_text(CALIBRATION)
    for speaker, folder in enumerate(["F01/phrases/02/03", "M01/phrases/10/01"]):
        for number, shot in enumerate(shots(speaker), 1):
            cv2.imwrite(place(root, f"{folder}/color_{number:03}.jpg"), shot.gray)
            cv2.imwrite(root / folder / f"depth_{number:03}.png", np.rint(shot.depth).astype(np.uint16))


def write_miracl_mouths(root):
    for speaker, folder in enumerate(["F01/phrases/02/03", "M01/phrases/10/01"]):
        for number in 1, 2, 4, 5:
            image = cv2.resize(crops(speaker)[number], (64, 20 + 5 * number))
            cv2.imwrite(place(root, f"{folder}/color_{number:03}.jpg"), image)


def write_avletters(root):
    for speaker, stem in enumerate(["A3_Anya", "Z1_Bill"]):
        columns = [cv2.resize(image, (80, 60)).ravel(order="F") for image in crops(speaker)]
        savemat(place(root, f"Lips/{stem}-lips.mat"), {"vid": np.column_stack(columns)})


def write_ouluvs(root):
    for speaker, take in enumerate(["P001_03_01", "P002_01_10"]):
        for frame, image in enumerate(crops(speaker), 1):
            for kind in ["color", "gray"][: 2 - speaker]:
                path = place(root, f"images/{take[:4]}_ROI/{take}_{frame:03}_ROI_{kind}.bmp")
                cv2.imwrite(path, cv2.resize(image, (80, 60)))


def write_ouluvs2(root):
    for speaker, view, number in (1, 1, 33), (2, 1, 58), (2, 2, 58), (2, 1, 30), (2, 1, 61):
        path = place(root, f"cropped_mouth_mp4_phrase/{speaker}/{view}/s{speaker}_v{view}_u{number}.mp4")
        write_video(path, (cv2.resize(image, (120, 80)) for image in crops(speaker - 1)), rate=30)


def write_folder(root):
    for speaker in 0, 1:
        write_video(place(root, f"clips/{speaker}.mp4"), (s.gray for s in shots(speaker)), rate=12)
    (root / "corpus.csv").write_text("video,speaker,text\nclips/0.mp4,Ann,Hello!\nclips/1.mp4,Bo,bye\n")


# How to write each tree; its frame rate; the speaker, text and repetition of its two utterances.
MIRACL = [("F01", "excuse me", 3), ("M01", "have a good time", 1)]
TREES = {
    "grid": (
        write_grid,
        25,
        [("s1", "bin blue at f two now", None), ("s2", "set white with z zero soon", None)],
    ),
    "folder": (write_folder, 12, [("Ann", "hello", 1), ("Bo", "bye", 1)]),
    "miracl": (write_miracl, 15, MIRACL),
    "miracl-mouths": (write_miracl_mouths, 15, MIRACL),
    "avletters": (write_avletters, 25, [("Anya", "a", 3), ("Bill", "z", 1)]),
    "ouluvs": (write_ouluvs, 25, [("P001", "excuse me", 3), ("P002", "you are welcome", 1)]),
    "ouluvs2": (write_ouluvs2, 30, [("s1", "excuse me", 3), ("s2", "you are welcome", 1)]),
    "austalk": (
        lambda root: write_austalk(root, [0, 1], [2], step=24),
        2,
        [("1_1", "nine four two oh", 1), ("1_2", "nine four two oh", 1)],
    ),
    "vidtimit": (
        lambda root: write_vidtimit(root, [0, 1], [("oh",)]),
        25,
        [("sim0", "oh", None), ("sim1", "oh", None)],
    ),
}
every_loader = pytest.mark.parametrize("name", TREES)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("données")
    for name, (write, _, _) in TREES.items():
        write(folder / name)
    return folder


@pytest.fixture
def copy(data, tmp_path):
    return lambda name: shutil.copytree(data / name, tmp_path / "unpacked")


def load(name, root, **settings):
    return load_corpus(name, root, **SETTINGS.get(name, {}), **settings)


def labels(corpus):
    return [(u.speaker, " ".join(u.words), u.repetition) for u in corpus.utterances]


def check_utterance(corpus, utterance):
    mouth, streams = utterance.recording.mouth(), corpus.entry.streams
    assert mouth.gray.shape == (len(mouth.times), 50, 50) and mouth.gray.dtype == np.uint8
    assert mouth.times[0] == 0 and (np.diff(mouth.times) > 0).all()
    assert len(list(utterance.recording.frames())) == len(mouth.times)
    assert (mouth.depth is not None) == (utterance.recording.camera is not None) == ("depth" in streams)
    assert set(utterance.words) <= corpus.grammar.words
    return mouth


def test_every_corpus_of_the_manifest_is_tested():
    assert set(manifest()) == {"simulated", *TREES}


@every_loader
def test_tree_is_read(name, data, monkeypatch):
    monkeypatch.setenv("CHAVF_DATA", str(data))
    corpus, (_, rate, expected) = load(name, None), TREES[name]
    assert labels(corpus) == expected and not corpus.rejected
    assert default_protocol(corpus) == "speakers"
    assert check_utterance(corpus, corpus.utterances[0]).rate == rate


@every_loader
def test_root_one_folder_too_high(name, data, copy):
    for root in data, copy(name).parent:  # beside other corpora, and under another name
        corpus = load(name, root)
        assert labels(corpus) == TREES[name][2] and not corpus.rejected


@every_loader
def test_litter_is_ignored(name, data, copy):
    root = copy(name)
    for path in [path for path in root.rglob("*") if path.is_file()]:
        for litter in f"._{path.name}", ".DS_Store", "Thumbs.db", "README.txt":
            path.with_name(litter).write_bytes(b"\0\5\26\7")
    shutil.copytree(data / name, root / "__MACOSX")
    corpus = load(name, root)
    assert labels(corpus) == TREES[name][2] and not corpus.rejected


@every_loader
@pytest.mark.parametrize("kept", [0, 140])
def test_a_damaged_file_is_rejected_and_the_rest_is_used(name, copy, kept):
    root = copy(name)
    corpus = load(name, root)
    recording = corpus.utterances[0].recording
    path = next(iter(vars(recording).values()))
    path = path[1] if isinstance(path, tuple) else path
    path.write_bytes(path.read_bytes()[:kept])
    clips, rejected = prepare(corpus, jobs=1)
    assert [clip.utterance for clip in clips] == corpus.utterances[1:]
    [(utterance, reason)] = rejected.items()
    assert "cannot be read" in reason and path.name in utterance + reason


@every_loader
def test_an_empty_folder_says_how_to_get_the_corpus(name, tmp_path):
    with pytest.raises(ChavfError, match="holds no usable") as caught:
        load(name, tmp_path)
    assert manifest()[name].how_to_get in str(caught.value)


@every_loader
def test_speakers_are_chosen(name, data):
    second = TREES[name][2][1]
    assert labels(load(name, data, speakers=[second[0]])) == [second]
    with pytest.raises(ChavfError, match=f"{second[0]}, not 'nobody'"):
        load(name, data, speakers=["nobody"])


@pytest.mark.parametrize(
    ("name", "rate"), [("grid", 25), ("miracl", 15), ("miracl-mouths", 15), ("avletters", 25)]
)
def test_real_corpus(name, rate, real_root):
    corpus = load(name, real_root(name))
    assert not corpus.rejected
    assert {word for u in corpus.utterances for word in u.words} == corpus.grammar.words
    for utterance in corpus.utterances[0], corpus.utterances[-1]:
        assert check_utterance(corpus, utterance).rate == rate
        assert (utterance.recording.audio() is not None) == ("audio" in corpus.entry.streams)
    if name != "grid":  # every speaker says every class equally often
        assert len(set(labels(corpus))) == len(corpus.utterances)
        assert len(set(Counter(label[:2] for label in labels(corpus)).values())) == 1


def test_real_avletters_lips_lie_across(real_root):
    utterances = load("avletters", real_root("avletters")).utterances[:10]
    middle = np.concatenate([u.recording.mouth().gray for u in utterances])[:, 15:35, 15:35].astype(float)
    assert np.abs(np.diff(middle, axis=1)).mean() > 1.5 * np.abs(np.diff(middle, axis=2)).mean()


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("avletters", slice(None)),
        ("ouluvs", slice(None)),
        ("ouluvs2", slice(None)),
        ("miracl-mouths", [1, 2, 4, 5]),
    ],
)
def test_cropped_mouths_are_the_pictures_that_were_written(name, frames, data):
    utterance = load(name, data).utterances[0]
    assert len(utterance.words) == 1 and utterance.recording.audio() is None
    assert np.corrcoef(utterance.recording.mouth().gray.ravel(), crops(0)[frames].ravel())[0, 1] > 0.97


def test_a_missing_crop_leaves_a_gap_in_time(data):
    mouth = load("miracl-mouths", data).utterances[0].recording.mouth()
    assert mouth.times * 15 == pytest.approx([0, 1, 3, 4])


def test_the_two_miracl_corpora_are_not_mistaken_for_each_other(data):
    with pytest.raises(ChavfError, match="belongs to the corpus miracl"):
        load("miracl-mouths", data / "miracl")
    with pytest.raises(ChavfError, match="4 colour and 0 depth images"):
        load("miracl", data / "miracl-mouths")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"video": np.zeros((4800, 9))}, "no matrix 'vid' of 4800 rows"),
        ({"vid": np.zeros((9, 4800))}, "no matrix 'vid' of 4800 rows"),
        ({"vid": np.full((4800, 9), 0.5)}, "not whole numbers from 0 to 255"),
        ({"vid": np.zeros((4800, 1))}, "only one frame"),
    ],
)
def test_avletters_with_another_matrix(copy, content, message):
    root = copy("avletters")
    savemat(root / "Lips/A3_Anya-lips.mat", content)
    assert message in prepare(load("avletters", root), jobs=1).rejected["Lips/A3_Anya-lips.mat"]


def test_ouluvs_numbers_follow_table_3(tmp_path):
    for phrase in range(1, 12):
        place(tmp_path, f"P007_ROI/P007_02_{phrase:02}_001_ROI_color.bmp").touch()
    place(tmp_path, "faces/P007_02_01_001.bmp").touch()
    corpus = load("ouluvs", tmp_path)
    assert labels(corpus) == [("P007", " ".join(words), 2) for words in PHRASES]
    assert set(corpus.rejected) == {"P007_02_11", "faces"}


def test_loaders_of_real_corpora_do_not_import_the_simulator():
    modules = ", ".join(f"chavf_lib.corpora.{name.replace('-', '_')}" for name in TREES)
    code = f"import sys, {modules}; sys.exit('chavf_lib.corpora.simulator' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_ouluvs2_numbers_follow_table_3(tmp_path):
    for number in range(31, 61):
        place(tmp_path, f"cropped_mouth_mp4_phrase/7/1/s7_v1_u{number}.mp4").touch()
    place(tmp_path, "orig/s7_v1_u31.mp4").touch()
    corpus = load("ouluvs2", tmp_path)
    assert labels(corpus) == [("s7", " ".join(words), n) for words in PHRASES for n in (1, 2, 3)]
    assert "whole face" in corpus.rejected["orig/s7_v1_u31.mp4"]


@pytest.mark.parametrize(
    ("said", "times"),
    [
        (None, None),
        ("sil bin blue at sp f two now sil", ((1, 2), (2, 3), (3, 4), (5, 6), (6, 7), (7, 8))),
        ("sil lay red by g nine soon sil", None),
    ],
)
def test_grid_uses_an_alignment_only_if_it_fits(copy, said, times):
    root = copy("grid")
    if said:
        lines = (f"{25000 * n} {25000 * (n + 1)} {word}\n" for n, word in enumerate(said.split()))
        place(root, "alignments/s1/bbaf2n.align").write_text("".join(lines))
    corpus = load("grid", root)
    assert labels(corpus) == TREES["grid"][2] and corpus.utterances[0].word_times == times


def test_grid_rejects_other_names_and_second_copies(copy):
    root = copy("grid")
    for name in "holiday.mp4", "bbaw2n.mp4", "bbaf2n.mpg":
        (root / "s1" / name).touch()
    assert load("grid", root).rejected == {
        "s1/bbaf2n.mpg": "it is the same take as s1/bbaf2n.mp4",
        "s1/bbaw2n.mp4": "its name does not spell a GRID sentence",
        "s1/holiday.mp4": "its name does not spell a GRID sentence",
    }


def test_miracl_calibration_is_found_or_named(copy):
    root = copy("miracl")
    assert load("miracl", root / "F01").utterances[0].recording.camera == RIG.camera
    (root / "calib.txt").rename(place(root, "extras/calib.TXT"))
    (root.parent / "calib.txt").write_text(CALIBRATION.replace("720", "500"))  # of another corpus
    assert load("miracl", root).utterances[0].recording.camera == RIG.camera
    shutil.rmtree(root / "extras")
    (root.parent / "calib.txt").unlink()
    with pytest.raises(ChavfError, match=r"calib\.txt is missing.*depth cannot be laid on colour"):
        load("miracl", root)


def test_miracl_with_unequal_frame_counts(copy):
    root = copy("miracl")
    for name in ["F01/phrases/02/03/depth_004.png", *(f"M01/phrases/10/01/depth_00{n}.png" for n in "678")]:
        (root / name).unlink()
    [clip], rejected = prepare(load("miracl", root), jobs=1)
    assert clip.notes == ("8 colour and 7 depth images: color_004.jpg has no partner",) and clip.rate == 15
    assert rejected == {"M01/phrases/10/01": "8 colour and 5 depth images: color_006.jpg has no partner"}


@pytest.mark.parametrize(("shape", "cause"), [((480, 640), "8-bit"), ((480, 640, 3), "colourised")])
def test_miracl_with_depth_saved_as_a_picture(copy, shape, cause):
    root = copy("miracl")
    cv2.imwrite(root / "F01/phrases/02/03/depth_002.png", np.full(shape, 90, np.uint8))
    reason = prepare(load("miracl", root), jobs=1).rejected["F01/phrases/02/03"]
    assert f"depth_002.png is {cause}" in reason and "16-bit millimetres" in reason


def test_miracl_part_follows_the_disk(copy):
    root = copy("miracl")
    for folder in list(root.glob("*/phrases")):
        folder.rename(folder.with_name("words"))
    corpus = load("miracl", root)
    assert corpus.part == "words" and [u.words for u in corpus.utterances] == [("choose",), ("web",)]


def test_austalk_words_come_from_the_item_number_or_a_sheet(tmp_path):
    for item in range(1, 14):
        (tmp_path / f"1_1216_2_5_{item:03}-camera-0-left.mp4").touch()
    corpus = load("austalk", tmp_path)
    assert tuple(u.words for u in corpus.utterances) == DIGIT_STRINGS
    assert corpus.rejected == {"1_1216_2_5_013": "it is not one of Table 2's 12 items"}
    (tmp_path / "said.csv").write_text("item,text\n1_1216_2_5_013,oh oh seven\n")
    corpus = load("austalk", tmp_path, transcripts=tmp_path / "said.csv")
    assert labels(corpus) == [("1_1216", "oh oh seven", 2)]
    assert Counter(corpus.rejected.values()) == {"it has no transcript": 12}


def files_of(utterance):
    recording = utterance.recording
    return [path and path.name for path in (recording.left, recording.right, recording.sound)]


def test_austalk_uses_the_last_take(tmp_path):
    endings = "-camera-0-left.mp4", "-camera-0-right.mp4", "-ch6-speaker.wav"
    for take in "001", "001-n", "001-n-n", "002", "003":
        for ending in endings:
            (tmp_path / f"1_1216_1_5_{take}{ending}").touch()
    for name in f"002-n{endings[0]}", f"002-n{endings[1]}", f"003-n{endings[2]}":
        (tmp_path / f"1_1216_1_5_{name}").touch()
    corpus = load("austalk", tmp_path)
    first, second = map(files_of, corpus.utterances)
    assert first == [f"1_1216_1_5_001-n-n{ending}" for ending in endings]
    assert second == [*(f"1_1216_1_5_002-n{ending}" for ending in endings[:2]), None]  # no other take's sound
    assert corpus.rejected == {"1_1216_1_5_003": "its last take has sound, but no video"}


def test_austalk_as_it_is_published(tmp_path):
    items = "1_178_1_5_002A", "1_178_1_5_002B", "1_178_1_5_003"
    for item in items:
        for view in "left", "right":
            place(tmp_path, f"video/ANU/1_178/1/digits/{item}-camera-0-{view}.mp4").touch()
    for item in *items, "1_179_1_5_001":
        place(tmp_path, f"audio/ANU/{item[:5]}/1/digits/{item}-ch6-speaker16.wav").touch()
    corpus = load("austalk", tmp_path)
    assert [u.words for u in corpus.utterances] == [DIGIT_STRINGS[n] for n in (1, 1, 2)]
    assert [files_of(u)[2] for u in corpus.utterances] == [f"{item}-ch6-speaker16.wav" for item in items]
    assert not corpus.rejected

    (tmp_path / "said.csv").write_text("item,text\n1_178_1_5_002,one\n1_178_1_5_002B,two\n")
    corpus = load("austalk", tmp_path, transcripts=tmp_path / "said.csv")
    assert [u.words for u in corpus.utterances] == [("one",), ("two",)]


def test_austalk_by_default_has_a_focal_length_of_494_pixels(tmp_path):
    take, zoom = Take(0, ("oh",)), 494 / RIG.camera.focal
    wider = np.column_stack([zoom * np.eye(2), (1 - zoom) * np.array(RIG.camera.centre)])
    for view in "left", "right":
        images = (cv2.warpAffine(take.shot(n, view=view).gray, wider, (640, 480)) for n in (0, 8, 16, 24))
        write_video(tmp_path / f"1_1_1_5_001-camera-0-{view}.mp4", images, rate=6)
    mouth = load_corpus("austalk", tmp_path).utterances[0].recording.mouth()
    assert np.median(mouth.depth) == pytest.approx(take.shot(0).mouth_centre[2], abs=10) and not mouth.notes


def test_austalk_has_the_simulated_sound_and_distance(data):
    recording, take = load("austalk", data).utterances[0].recording, Take(0, DIGIT_STRINGS[1])
    assert recording.audio() == pytest.approx(take.audio(), abs=1e-3)
    assert np.median(recording.mouth().depth) == pytest.approx(take.shot(0).mouth_centre[2], abs=10)
    assert replace(recording, sound=None).audio() is None


def test_austalk_without_a_right_video(copy):
    root = copy("austalk")
    next(root.rglob("1_1_*-right.mp4")).unlink()
    assert "right.mp4 cannot be opened" in prepare(load("austalk", root), jobs=1).rejected["1_1_1_5_002"]


def test_austalk_from_stereo_video_to_a_score(tmp_path):
    write_austalk(tmp_path, speakers=[0, 1, 2], items=[1, 4], step=4)
    (tmp_path / "rig.yaml").write_text("calibration: {focal: 720}")
    command = "evaluate --corpus austalk --root . --config rig.yaml --recipe dct-lda --profile smoke --json"
    run = subprocess.run(
        [sys.executable, "-m", "chavf_lib", *command.split(), "--jobs", "1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    score = json.loads(run.stdout)
    assert (score["protocol"], score["modality"]) == ("speakers", "both")
    assert (score["utterances"], score["words"], score["rejected"]) == (2, 8, 0)
    assert 0 < score["accuracy"] <= 100
