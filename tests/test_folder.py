"""The corpus `folder`: its sheet, its kinds of clip, and the commands on it."""

import json
import struct
import unicodedata

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.simulator import DIGIT_STRINGS, PHRASES, Take
from chavf_lib.corpora.simulator.films import Sound, write_video
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import RECIPES, htk, open_experiment
from chavf_lib.experiments.clips import prepare
from chavf_lib.experiments.folds import default_protocol

SHEET = "video,speaker,text\nclips/a.mp4,Zoë,i'm sorry\nclips/é 你.mp4,李,你好\n"
READ = [("clips/a.mp4", "Zoë", "i'm sorry"), ("clips/é 你.mp4", "李", "你好")]


@pytest.fixture
def listed(tmp_path):
    """Loads a sheet, beside empty files of the given names."""

    def load(text, files=("clips/a.mp4", "clips/é 你.mp4"), **settings):
        for name in files:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "corpus.csv").write_bytes(text.encode())
        return load_corpus("folder", tmp_path, **settings)

    return load


def rows(corpus):
    return [(u.name, u.speaker, " ".join(u.words)) for u in corpus.utterances]


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        "sep=;\nMy clips;;\n\n" + SHEET.replace(",", ";") + ";;\n",
        SHEET.replace(",", "\t").replace("/", "\\"),
        'Text, Notes, Speaker , VIDEO\n"I\u2019m SORRY, ...", dark, Zoë, clips/a.mp4\n'
        "“你好。”,,李,clips/é 你.mp4",
    ],
    ids=["clean", "windows", "semicolons and a title", "tabs and backslashes", "typed by hand"],
)
def test_sheets(text, listed):
    corpus = listed(text)
    assert rows(corpus) == READ and not corpus.rejected


def test_accents_as_macos_stores_them(listed):
    assert rows(listed(SHEET, ["clips/a.mp4", unicodedata.normalize("NFD", "clips/é 你.mp4")])) == READ


def test_a_speaker_is_one_person_however_typed(listed):
    assert listed(SHEET.replace("李", "ZOE\u0308")).speakers == ["Zoë"]


@pytest.mark.parametrize(
    ("row", "name", "reason"),
    [
        ("gone.mp4,Al,hi", "gone.mp4", "there is no file or folder gone.mp4 (corpus.csv, line 4)"),
        ("./clips/a.mp4,zoë,I'm sorry!", "corpus.csv, line 4", "it repeats line 2"),
        (",Al,hi", "corpus.csv, line 4", "names no video"),
        ("b.mp4,,hi", "b.mp4", "speaker is empty"),
        ("b.mp4,Al,?", "b.mp4", "text is empty"),
        ("b.mp4,Al,hi,maybe", "b.mp4", "cropped must be one of true, false"),
        ("b.mp4,Al,hi,,fast", "b.mp4", "frames a second, not 'fast'"),
        ("b.mp4,Al,hi,,,b.wav", "b.mp4", "there is no file or folder b.wav"),
    ],
)
def test_a_bad_row_is_rejected_and_the_rest_is_used(row, name, reason, listed, tmp_path):
    (tmp_path / "b.mp4").touch()
    corpus = listed(SHEET.replace("text", "text,Already cropped?,FPS,audio") + row)
    assert rows(corpus) == READ and list(corpus.rejected) == [name] and reason in corpus.rejected[name]


def test_neither_of_two_texts_for_a_clip_is_believed(listed):
    corpus = listed(SHEET + "clips/a.mp4,Zoë,hello")
    assert rows(corpus) == READ[1:] and "lines 2 and 4" in corpus.rejected["clips/a.mp4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,speaker,text\n", "has no rows"),
        (SHEET.replace("speaker", "who"), "no row that names the columns speaker and text"),
        (SHEET.replace("video", "file"), "needs a column video or features"),
        (SHEET.replace("text", "text,Text"), "two columns named text"),
        (SHEET.replace("i'm", "oh, i'm"), "line 2 has more cells"),
        (SHEET.replace("i'm", "\"i'm"), "line 2: .*close its quote"),
    ],
)
def test_a_bad_sheet_is_named(text, message, listed):
    with pytest.raises(ChavfError, match=f"corpus.csv.*{message}"):
        listed(text)


@pytest.mark.parametrize(
    ("texts", "part", "expected"),
    [
        (PHRASES * 3, None, ("phrases", 10, False, "repetitions")),
        (PHRASES * 3, "words", ("words", 20, True, "utterances")),
        (DIGIT_STRINGS * 3, None, ("words", 11, True, "utterances")),
        (DIGIT_STRINGS, "phrases", ("phrases", 12, False, "utterances")),
        ([("bin", "red"), ("lay", "red"), ("bin", "blue")], None, ("words", 4, False, "utterances")),
        ([("yes",), ("no",)], None, ("phrases", 2, False, "utterances")),
    ],
)
def test_the_grammar_follows_the_texts(texts, part, expected, listed):
    lines = "".join(f"{n}.mp4,Al,{' '.join(words)}\n" for n, words in enumerate(texts))
    corpus = listed("video,speaker,text\n" + lines, [f"{n}.mp4" for n in range(len(texts))], part=part)
    assert (
        corpus.part,
        len(corpus.grammar.words),
        corpus.grammar.loops,
        default_protocol(corpus),
    ) == expected
    assert corpus.grammar.isolated == (corpus.part == "phrases")


def test_depth_images_and_a_right_view_give_depth(chavf, listed, tmp_path):
    take = Take(0, ("oh",))
    shots = {view: [take.shot(index, view=view) for index in (0, 8, 16, 24)] for view in ("left", "right")}
    for view in shots:
        write_video(tmp_path / f"{view}.mp4", (shot.gray for shot in shots[view]), rate=6)
    (tmp_path / "kinect").mkdir()
    for number, shot in enumerate(shots["left"]):
        cv2.imwrite(tmp_path / f"kinect/colour_{number}.png", shot.gray)
        cv2.imwrite(tmp_path / f"kinect/depth_{number}.png", np.rint(shot.depth).astype(np.uint16))
    (tmp_path / "rig.yaml").write_text("focal: 720")
    wavfile.write(tmp_path / "oh.wav", 16_000, take.audio()[:11_000])
    corpus = listed(
        "video,speaker,text,depth,right,calibration,audio,rate\n"
        "kinect,Al,oh,kinect,,rig.yaml,oh.wav,6\nleft.mp4,Bo,oh,,right.mp4,rig.yaml\n"
        "right.mp4,Cy,oh,,left.mp4\nclips/a.mp4,Di,oh\n"
    )
    clips, rejected = prepare(corpus, jobs=1)
    assert corpus.entry.streams == ["gray", "depth", "audio"] and corpus.entry.crop_width == 0.33
    assert [(clip.has_sound, clip.rate) for clip in clips] == [(True, 6), (False, 6)]
    for clip in clips:
        assert np.median(clip.mouth().depth) == pytest.approx(shots["left"][0].mouth_centre[2], abs=10)
    assert "needs a calibration" in rejected["right.mp4"] and "other rows have" in rejected["clips/a.mp4"]
    assert chavf("data check folder --root .")[0] == 0
    red, _, blue = np.array(Image.open("results/check/folder.png").convert("RGB"), int).T
    assert np.mean(abs(red - blue) > 20) > 0.1  # only depth is drawn in colour


def test_a_sound_file_replaces_the_videos_own_track(listed, tmp_path):
    tone = np.sin(np.arange(8000) / 5).astype(np.float32) / 2
    write_video(tmp_path / "b.mp4", np.zeros((12, 48, 64), np.uint8), rate=24, sound=Sound(-tone))
    wavfile.write(tmp_path / "b.wav", 16_000, tone)
    for cropped in "yes", "no":
        [utterance] = listed(f"video,speaker,text,audio,cropped\nb.mp4,Al,oh,b.wav,{cropped}").utterances
        assert utterance.recording.audio() == pytest.approx(tone)


def write_mouths(root, name, take):
    """A cropped clip: a video with sound if it is named .mp4, and otherwise frames with a sound file."""
    crops = take.mouth().gray[::2]
    if name.endswith(".mp4"):
        write_video(root / name, crops, rate=24, sound=Sound(take.audio()))
        return ""
    (root / name).mkdir()
    for number, crop in enumerate(crops):
        cv2.imwrite(root / name / f"{number}.png", crop)
    wavfile.write(root / f"{name}.wav", 16_000, take.audio())
    return f"{name}.wav"


@pytest.fixture(scope="module")
def mouths(tmp_path_factory):
    """Three speakers say three phrases twice; and an empty clip, a missing one and a row too many."""
    root, lines = tmp_path_factory.mktemp("mouths"), ["video,speaker,text,cropped,audio,rate"]
    for speaker, item, again in np.ndindex(3, 3, 2):
        name = f"{speaker} {item} 你$_$" + ["", ".mp4"][again]
        sound = write_mouths(root, name, Take(speaker, PHRASES[item], again))
        lines.append(f"{name},s{speaker},{' '.join(PHRASES[item]).title()}!,yes,{sound},24")
    (root / "empty.mp4").touch()
    lines += ["empty.mp4,s0,hello,yes", "gone.mp4,s0,hello,yes", lines[1]]
    (root / "corpus.csv").write_text("\n".join(lines), "utf-8")
    return root


def test_check_lists_what_is_unusable_and_draws_the_rest(chavf, mouths, tmp_path):
    status, out, err = chavf(f"data check folder --root '{mouths}'")
    rejected = [line.partition(": rejected: ")[0] for line in out.splitlines() if ": rejected: " in line]
    assert (status, err) == (0, []) and sorted(rejected) == ["corpus.csv, line 22", "empty.mp4", "gone.mp4"]
    assert "Read 19: 18 usable, 18 of them with sound" in out
    whole = Image.open("results/check/folder.png").height
    assert "Read 3: 3 usable" in chavf(f"data check folder --root '{mouths}' --limit 3")[1]
    assert Image.open("results/check/folder.png").height < whole / 4

    Image.new("L", (9, 9)).save("holiday.png")
    status, _, [said] = chavf(f"data check folder --root '{mouths}' --out holiday.png")
    assert status == 1 and "left alone" in said and Image.open("holiday.png").size == (9, 9)


def test_bad_clips_are_counted_in_the_result(chavf, mouths):
    status, out, err = chavf(f"evaluate --corpus folder --root '{mouths}' --recipe lbp-svm --json")
    found = json.loads(out)
    assert (status, found["rejected"], len(err), found["protocol"], found["utterances"]) == (
        0,
        3,
        3,
        "speakers",
        6,
    )


@pytest.mark.parametrize(("recipe", "audio"), [("dct-lda", "--audio"), ("lbp-svm", "")])
def test_a_model_reads_the_kind_of_clip_that_it_was_trained_on(recipe, audio, chavf, mouths, tmp_path):
    assert chavf(f"train --corpus folder --root '{mouths}' --recipe {recipe} --model lips")[0] == 0
    write_mouths(tmp_path, "frames", Take(0, PHRASES[0], 7))
    write_mouths(tmp_path, "video.mp4", Take(1, PHRASES[2], 7))
    expected = "frames\texcuse me\nvideo.mp4\thello\n"
    assert chavf(f"transcribe --model lips {audio} frames video.mp4") == (0, expected, [])
    if not audio:
        status, _, [said] = chavf("transcribe --model lips --audio video.mp4")
        assert status == 1 and "lips cannot use --audio" in said


def test_a_model_of_cropped_clips_still_crops_a_whole_face(chavf, mouths, tmp_path):
    assert chavf(f"train --corpus folder --root '{mouths}' --recipe lbp-svm --model lips")[0] == 0
    face = Take(0, ("oh",)).shot(0).gray
    write_video(tmp_path / "face.mp4", [0 * face] + [face] * 9, rate=12)
    assert chavf("transcribe --model lips face.mp4")[2] == [
        "chavf: face.mp4: 1 frame(s) without a face were bridged"
    ]
    assert chavf("transcribe --model lips --cropped face.mp4")[2] == []


def test_export_gives_htk_the_features_of_each_fold(chavf, mouths, tmp_path):
    assert chavf(f"export --corpus folder --root '{mouths}' --recipe dct-lda --out new/htk")[0] == 0
    out, experiment = tmp_path / "new/htk", open_experiment("folder", mouths, "smoke", jobs=1)
    [(train, test)] = experiment.folds
    reader = experiment.train(RECIPES["dct-lda"], train)
    said = (out / "said.mlf").read_text()
    for side, clips in ("train", train), ("test", test):
        for name, clip in zip((out / f"fold1.{side}.scp").read_text().split(), clips, strict=True):
            content, expected = (
                (out / name).read_bytes(),
                reader.recogniser_.observe(*reader.transform([clip.mouth()])),
            )
            assert struct.unpack(">iihh", content[:12]) == (len(expected), 100_000, 80, 9)
            assert np.frombuffer(content[12:], ">f4") == pytest.approx(expected.ravel(), abs=1e-4)
            assert f'"*/{(out / name).stem}.lab"\n{clip.words[0].replace(" ", "_")}\n.\n' in said
    assert said.startswith("#!MLF!#\n") and said.isascii()
    assert (out / "words.list").read_text().split() == ["excuse_me", "goodbye", "hello"]
    assert (out / "read.mlf").read_text().count('.rec"') == len(test)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_a_label_that_starts_with_a_digit_is_not_a_time(tmp_path):
    htk.write_mlf(tmp_path / "a.mlf", {"u1": ["7", "o'clock"], "u2": []}, "lab")
    assert (tmp_path / "a.mlf").read_text() == '#!MLF!#\n"*/u1.lab"\n"7"\no\'clock\n.\n"*/u2.lab"\n.\n'
