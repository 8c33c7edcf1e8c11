"""Takes of many utterances: as rows of a corpus, under `chavf split`, and under `chavf transcribe`."""

import csv
import hashlib
import io
import json
import tracemalloc
from dataclasses import replace
from datetime import time, timedelta

import av
import cv2
import numpy as np
import openpyxl
import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.simulator import RATE, Take
from chavf_lib.corpora.simulator.films import Sound, write_video
from chavf_lib.corpora.simulator.track import Track
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.clips import survey
from chavf_lib.features import add_noise
from chavf_lib.mouth import SAMPLE_RATE, find_mouth, resize_mouth, takes
from chavf_lib.mouth.endpoints import seen_utterances
from chavf_lib.mouth.take_mouth import TakeMouth
from chavf_lib.recognition import LipReader, Model, save_model

SENTENCES = [(a, b, c) for a in ("one", "two") for b in ("four", "five") for c in ("six", "nine")]
SAID = SENTENCES[1:7]


def unbroken(texts, pauses):
    """Simulate one take with a pause before each text and after the last. Also give the texts' times."""
    words, phones, truth, clock = [], [], [], 0
    for text, pause in zip(texts, pauses, strict=False):
        alone = Take(0, text, 9)
        shift = clock + pause - alone.word_times()[0][0]
        words += [(start + shift, end + shift, word) for start, end, word in alone.word_times()]
        phones += [(start + shift, end + shift, phone) for start, end, phone in alone.phone_times()]
        truth.append((clock + pause, clock := words[-1][1]))
    take = Take(0, tuple(word for *_, word in words))
    vars(take)["_track"] = Track(tuple(words), tuple(phones), round((clock + pauses[-1]) * RATE))
    return take.mouth().gray[::2], take.audio(), truth


@pytest.fixture(scope="module")
def spoken():
    return unbroken(SAID, [1, 1.2, 2, 1.1, 1.5, 1.2, 1])


@pytest.fixture(scope="module")
def model():
    texts = [(text, repetition) for text in SENTENCES for repetition in range(3)]
    videos = [Take(0, *text).mouth().gray[::2] for text in texts]
    return Model(
        LipReader("dct-lda", rate=24).fit(videos, [" ".join(text) for text, _ in texts]), cropped=True
    )


@pytest.fixture
def counter(tmp_path):
    """Films 70 s in which frame n has the gray level n % 200, with a tone from second 62 to 63."""
    seconds = np.arange(70 * SAMPLE_RATE) / SAMPLE_RATE
    tone = 0.5 * np.sin(3000 * seconds) * (np.floor(seconds) == 62)
    images = (np.full((16, 16), n % 200, np.uint8) for n in range(700))
    write_video(tmp_path / "take.mp4", images, rate=10, sound=Sound(tone))

    def load(*rows, headings="text;start;end"):
        lines = [f"video;cropped;speaker;{headings}", *(f"take.mp4;yes;Al;{row}" for row in rows)]
        (tmp_path / "corpus.csv").write_text("\n".join(lines), "utf-8")
        return load_corpus("folder", tmp_path)

    return load


def spans(corpus):
    return np.array([utterance.recording.span for utterance in corpus.utterances])


@pytest.mark.parametrize("cells", ["61.45;64", "61,45;64,0", "1:01.45;1:04", "0:01:01,45;00:01:04.000"])
def test_a_span_has_its_frames_and_their_sound(cells, counter):
    [utterance] = counter(f"oh;{cells}").utterances
    mouth, sound = utterance.recording.mouth(), utterance.recording.audio()
    assert mouth.gray[:, 0, 0] == pytest.approx(np.arange(15, 40), abs=1) and mouth.times[0] == 0
    assert len(sound) == 2.5 * SAMPLE_RATE
    assert np.flatnonzero(np.abs(sound) > 0.25)[[0, -1]] / SAMPLE_RATE == pytest.approx([0.5, 1.5], abs=0.01)


def test_a_workbook_may_hold_times_of_any_kind(counter, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["video", "speaker", "text", "start", "end"])
    for cells in (1, 2.5), (time(0, 0, 5, 500_000), timedelta(seconds=62.5)), (time(0, 7), time(0, 8)):
        book.active.append(["take.mp4", "Al", "oh", *cells])
    book.save(tmp_path / "corpus.xlsx")
    corpus = load_corpus("folder", tmp_path)
    assert spans(corpus).tolist() == [[1, 2.5], [5.5, 62.5]]
    assert "hours and minutes" in corpus.rejected["corpus.xlsx, line 4"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("5;4", "must last from 0.1 s to 60 s"),
        ("3;69", "must last"),
        ("01. Mai;4", "for a date"),
        ("-1;4", "not a time"),
        ("1:75;80", "not a time"),
        ("1;3", "it overlaps take.mp4 at 0.00-2.00"),
        ("3;", "limit of 60 s"),
        ("68;75", "only from 68.0 to 70.0 s"),
        ("80;81", "after the end"),
    ],
)
def test_a_bad_span_is_rejected_alone(cells, cause, counter):
    clips, rejected = survey(counter("oh;0;2", f"two;{cells}"), jobs=1)
    [reason] = rejected.values()
    assert [clip.words for clip in clips] == [("oh",)] and cause in reason


def test_spans_never_share_a_frame(counter, tmp_path):
    assert spans(counter("oh;1;3.2", "two;2.8;5")).tolist() == [[1, 3], [3, 5]]
    (tmp_path / "copy.mp4").write_bytes((tmp_path / "take.mp4").read_bytes())
    clips, rejected = survey(counter("oh;1;3", "two;5;7\ncopy.mp4;yes;Bo;oh;2;4"), jobs=1)
    assert len(clips) == 2 and list(rejected) == ["copy.mp4 at 2.00-4.00"]


@pytest.mark.parametrize("column", ["depth", "right", "features"])
def test_what_cannot_be_cut_is_refused(column, counter):
    with pytest.raises(ChavfError, match="cannot cut depth"):
        counter("oh;1;2;other", headings=f"text;start;end;{column}")


LABELS = {
    "htk": "0 10000000 sil\n10000000 20000000 oh -81.5\n\n21000000 30000000 two\n30000000 40000000 SIL\n",
    "audacity": "1,000000\t2,000000\tOh!\r\n\\\t100\t200\r\n2,100000\t3,000000\ttwo\r\n4\t5\t\r\n",
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Oh</i>\n\n\n2\n00:00:02,100 --> 00:00:03,000\n- Two.\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", LABELS)
def test_labels_are_widened_up_to_their_neighbours(kind, encoding, counter, tmp_path):
    (tmp_path / "labels.txt").write_bytes(LABELS[kind].encode(encoding))
    corpus = counter("labels.txt", headings="labels")
    assert [utterance.words for utterance in corpus.utterances] == [("oh",), ("two",)] and not corpus.rejected
    assert spans(corpus) == pytest.approx(np.array([[0.8, 2.05], [2.05, 3.2]]))


@pytest.mark.parametrize(
    ("row", "labels", "cause"),
    [
        (";a.lab", "oh\n", "line 1 of a.lab"),
        (";a.lab", "0 1 sil", "no labels with words"),
        (";b.lab", "", "no file or folder b.lab"),
        ("oh;a.lab", "0 1 oh", "leave text, start and end empty"),
    ],
)
def test_bad_labels_are_refused(row, labels, cause, counter, tmp_path):
    (tmp_path / "a.lab").write_text(labels)
    with pytest.raises(ChavfError, match=cause):
        counter(row, headings="text;labels")


def test_a_take_is_decoded_and_hashed_once(counter, monkeypatch, new_cache):
    corpus, calls = counter(*(f"oh;{start};{start + 2}" for start in (62, 3, 30, 10))), []
    alone = [utterance.recording.mouth().gray for utterance in corpus.utterances]
    opened, digest = av.open, hashlib.file_digest
    monkeypatch.setattr(av, "open", lambda name, *a, **k: calls.append(name) or opened(name, *a, **k))
    monkeypatch.setattr(
        hashlib, "file_digest", lambda file, how: calls.append(file.name) or digest(file, how)
    )
    counts = []
    for rows in 1, 4:
        new_cache(), calls.clear()
        clips, _ = survey(replace(corpus, utterances=corpus.utterances[-rows:]), jobs=1)
        assert np.array_equal([clip.mouth().gray for clip in clips], alone[-rows:])
        assert np.abs(clips[-1].sound()).max() > 0.4
        counts.append(sum(str(name).endswith("take.mp4") for name in calls))
    assert counts[0] == counts[1] > 0


def test_a_take_may_last_only_an_hour(model, tmp_path):
    write_video(tmp_path / "take.mp4", np.zeros((5, 16, 16), np.uint8), times=np.arange(5) * 1000)
    with pytest.raises(RecordingError, match="limit of 3600 s"):
        model.transcribe(tmp_path / "take.mp4")


@pytest.mark.parametrize(("snr", "source"), [(40, "sound"), (15, "sound"), (-30, "lips"), (None, "lips")])
def test_split_writes_rows_that_read_back(snr, source, spoken, chavf, tmp_path):
    gray, sound, truth = spoken
    sound = None if snr is None else Sound(0.02 * add_noise(sound, snr))
    write_video(tmp_path / "=take.mp4", gray, rate=24, sound=sound)
    prompts = ["=1+1", 'Say "hi", Al', "007", "dziękuję", "-two", "1/2"]
    (tmp_path / "prompts.txt").write_text("\n\n".join(prompts), "utf-8-sig")
    command = "split =take.mp4 --prompts prompts.txt --speaker @al"
    status, out, notes = chavf(command)
    assert status == 0 and f"by the {source}" in notes[-1]
    assert [row["text"][0] for row in csv.DictReader(io.StringIO(out))] == list("'S'd''")

    assert chavf(f"{command} --out corpus.csv")[:2] == (0, "")
    corpus = load_corpus("folder", tmp_path, part="words")
    assert [" ".join(u.words) for u in corpus.utterances] == [
        "1 1",
        "say hi al",
        "007",
        "dziękuję",
        "two",
        "1 2",
    ]
    margins = (spans(corpus) - truth) * [-1, 1]
    assert corpus.speakers == ["@al"] and margins.min() > 0.1 and margins.max() < 0.9
    assert chavf(f"{command} --out corpus.csv")[0] == 1


def test_split_guesses_nothing(spoken, chavf, tmp_path):
    np.save(tmp_path / "take.npy", spoken[0])
    (tmp_path / "prompts.txt").write_text("one\ntwo\n")
    status, out, [error] = chavf("split take.npy --prompts prompts.txt --out corpus.csv")
    assert (status, out) == (1, "") and "6 utterance(s)" in error and "2 prompt(s)" in error
    assert not (tmp_path / "corpus.csv").exists()
    assert chavf("split take.npy --prompts prompts.txt --pause 1.55 --rate 24")[0] == 0


def test_transcribe_gives_each_utterance(spoken, model, chavf, tmp_path):
    (gray, _, truth), texts = spoken, [" ".join(words) for words in SAID]
    write_video(tmp_path / "take.mp4", gray, rate=24)
    save_model(model, tmp_path / "lips")
    command = "transcribe --model lips take.mp4"
    assert chavf(command) == (0, "".join(f"take.mp4\t{text}\n" for text in texts), [])
    assert model.transcribe(tmp_path / "take.mp4").text == " ".join(texts)

    entries = json.loads(chavf(f"{command} --format json")[1])
    for entry, (start, end) in zip(entries, truth, strict=True):
        assert start - 0.9 < entry["start"] < start and end < entry["end"] < end + 0.9
        assert (entry["words"][0]["start"], entry["words"][-1]["end"]) == pytest.approx((start, end), abs=0.3)
    number, times, text = chavf(f"{command} --format srt")[1].split("\n\n")[5].splitlines()
    expected = "00:00:{start:06.3f} --> 00:00:{end:06.3f}".format(**entries[5]).replace(".", ",")
    assert (number, times, text) == ("6", expected, texts[5])
    assert chavf(f"{command} --format srt --json")[0] == chavf(f"{command} take.mp4 --format srt")[0] == 1


@pytest.mark.parametrize("pauses", [(12, 0.1, 9), (3, 1.5, 3), (8, 1.2, 8), (0.5, 1, 0.5)])
def test_a_sentence_is_not_split_at_a_pause(pauses, model, tmp_path):
    np.save(tmp_path / "clip.npy", unbroken([("two",), ("five", "six")], pauses)[0])
    assert [found.text for found in model.utterances(tmp_path / "clip.npy")] == ["two five six"]


def test_a_short_clip_is_read_whole(model, tmp_path):
    np.save(tmp_path / "clip.npy", gray := unbroken(SAID[:1], [3, 3])[0])
    [found] = model.utterances(tmp_path / "clip.npy")
    assert [found.text] == model.reader.predict([gray])
    assert (found.start, found.end) == pytest.approx((0, len(gray) / 24), abs=0.001)


def test_speech_without_a_pause_is_divided():
    found = seen_utterances(np.arange(2000) / 10, np.repeat([0.1, 3], [300, 1700]))
    assert np.diff(found).max() <= 60 and np.diff(found).sum() > 170


def test_a_face_may_come_late():
    face = cv2.resize(Take(0, ("one",)).shot(0).gray, (320, 240), interpolation=cv2.INTER_AREA)
    take = TakeMouth([(n / 2, face * (n >= 18)) for n in range(50)], find_mouth)
    assert take.times[0] <= 9 and np.all(np.diff(take.times) == 0.5) and take.times[-1] == 24.5
    assert take.notes[0].startswith("from 0 to ") and "no face" in take.notes[0]


def test_memory_does_not_grow_with_a_take(monkeypatch):
    monkeypatch.setattr(takes, "IN_MEMORY", 1000)
    peaks, image = [], np.random.default_rng(0).integers(256, size=(50, 50), dtype=np.uint8)
    for frames in 400, 2400:
        tracemalloc.start()
        assert len(TakeMouth(((n / 10, image) for n in range(frames)), resize_mouth).times) == frames
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.1 * 2000 * image.nbytes
