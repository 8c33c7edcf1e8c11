import errno
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.decomposition import PCA

from chavf_lib.errors import ChavfError
from chavf_lib.experiments import (
    AUDIO,
    RECIPES,
    Branch,
    Experiment,
    Recipe,
    load_model,
    save_model,
    train_model,
)
from chavf_lib.features import dct, lbp_top
from chavf_lib.mouth import Mouth
from chavf_lib.recognition import Model, WordHmms
from chavf_lib.recognition.examples import ArrayExample
from chavf_lib.reduction import CCA, LDA, DirectLDA

# Format 1, as users have it on disk. Never edit this to suit new code.
HEADER = """{
  "version": 1, "cropped": false,
  "corpus": "simulated", "crop_width": 0.33, "rate": 25.0, "modality": "gray", "penalty": 2,
  "features": [{"name": "dct", "settings": {"count": 2}}],
  "branches": [[{"kind": "select", "settings": {"bins": 100, "criterion": "mrmr", "k": 1}, "inputs": 2,
                 "arrays": {"order": "order4", "relevance": "relevance4"}}]],
  "joint": [{"kind": "lda", "settings": {"k": 1}, "inputs": 1,
             "arrays": {"mean": "mean6", "projection": "projection6"}}],
  "units": {"<sil>": [0], "dark": [1], "light": [2]},
  "grammar": {"links": [[0, 0, "dark"], [0, 0, "light"]], "end": 0},
  "notes": ["written for a test"]
}"""
ARRAYS = {
    "stay": [0.9, 0.9, 0.9],
    "weights": [[1.0], [1.0], [1.0]],
    "means": [[[0.0]], [[-5.0]], [[5.0]]],
    "variances": [[[1.0]], [[1.0]], [[1.0]]],
    "order4": [0],
    "relevance4": [1.0, 0.0],
    "mean6": [5000.0],  # the first DCT coefficient of 50x50 pixels at level 100
    "projection6": [[0.002]],
}
FRONT = """"corpus": "folder", "crop_width": 0.45, "branches": [[]], "joint": [], "notes": []"""
SVM_HEADER = """{
  "version": 1, "cropped": true, FRONT, "rate": 25.0, "modality": "gray",
  "features": [{"name": "dct", "settings": {"count": 1}}],
  "svm": {"segments": 2, "classes": ["darker", "lighter", "steady"]}
}""".replace("FRONT", FRONT)
SVM_ARRAYS = {
    "mean": [5000.0, 5000.0],
    "spread": [2500.0, 2500.0],
    "vectors": [[1.0, -1.0], [-1.0, 1.0], [0.0, 0.0]],
    "counts": [1, 1, 1],
    "duals": [[0.25, -0.25, -0.5], [0.5, 0.5, -0.5]],
    "intercepts": [0.0, -0.5, -0.5],
}
AUDIO_HEADER = (
    HEADER[:-1]
    + """, "audio": {
  "contrasts": [5.0, 15.0], "weights": [0.0, 0.99], FRONT, "rate": 100.0, "modality": "audio", "penalty": 0,
  "features": [{"name": "dynamic_mfcc", "settings": {}}],
  "units": {"<sil>": [0], "dark": [1], "light": [2]},
  "grammar": {"links": [[0, 0, "dark"], [0, 0, "light"]], "end": 0}
}}""".replace("FRONT", FRONT)
)
AUDIO_ARRAYS = ARRAYS | {
    "audio_stay": [0.9, 0.9, 0.9],
    "audio_weights": [[1.0], [1.0], [1.0]],
    "audio_means": [[[c0] + [0.0] * 38] for c0 in (0.0, -20.0, 20.0)],  # dark is soft, and light is loud
    "audio_variances": [[[4.0] + [100.0] * 38]] * 3,
}
# Format 2, likewise.
KERNEL_HEADER = """{
  "version": 2, "cropped": false, "corpus": "folder", "crop_width": 0.45, "rate": 25.0, "modality": "gray",
  "features": [{"name": "dct", "settings": {"count": 1}}], "joint": [], "notes": [],
  "branches": [[{"kind": "pca", "settings": {"k": 1}, "inputs": 1,
                 "arrays": {"mean": "mean6", "projection": "projection6"}}]],
  "kernels": [["dark", "light"]]
}"""
KERNEL_ARRAYS = {
    "mean6": [5000.0],
    "projection6": [[0.002]],
    "kernel0_mean": [[0.0], [0.0]],
    "kernel0_scale": [[1.0], [1.0]],
    "kernel0_examples": [[[-1.0, 0.0]] * 14, [[1.0, 0.0]] * 14],
    "kernel0_own": [21.07, 21.07],
    "kernel0_unit": 50.0,
    "kernel0_duals": [[0.5, -0.5], [-0.5, 0.5]],
}
UNUSUAL = Recipe(
    "unusual",
    [Branch(partial(lbp_top, blocks=(1, 2)), [DirectLDA(8)]), Branch(partial(dct, count=6))],
    [CCA(np.int64(4), split=8)],
)


def save_reader(reader, path):
    save_model(Model(reader), path)


def load_reader(path):
    return load_model(path).reader


def write_model(path, header=HEADER, stored=ARRAYS, **arrays):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("chavf.json", header)
        for name, values in (stored | arrays).items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, values)
    return path


def lit(*levels):
    """A mouth that has each gray level for a fifth of a second."""
    frames = np.repeat(np.uint8(levels), 5)
    return Mouth(np.tile(frames[:, None, None], (1, 50, 50)), np.arange(len(frames)) / 25)


@pytest.fixture(scope="module")
def experiment(small_corpus):
    return Experiment(small_corpus(items=2), "smoke", jobs=1)


def test_a_file_of_format_1_reads_as_ever(tmp_path):
    reader = load_reader(write_model(tmp_path / "old"))
    [found] = reader.decode([lit(100, 150, 100, 50, 100)])
    assert found.words == ("light", "dark")
    np.testing.assert_allclose([part[:2] for part in found.word_segments], [(18, 38), (58, 78)], atol=1)


def test_an_svm_of_format_1_reads_as_ever(tmp_path):
    model = load_model(write_model(tmp_path / "old", SVM_HEADER, SVM_ARRAYS))
    read = model.reader.predict([lit(150, 50), lit(50, 150), lit(99, 101)])
    assert read == ["darker", "lighter", "steady"] and model.cropped


def test_audio_of_format_1_reads_as_ever(tmp_path):
    model = load_model(write_model(tmp_path / "old", AUDIO_HEADER, AUDIO_ARRAYS))
    example, cepstra = ArrayExample(lit(100, 150, 100, 50, 100), 25), np.zeros((100, 13))
    example.cepstra = lambda: cepstra
    for swing, words in (20, ("dark", "light")), (2, ("light", "dark")):  # clear sound outweighs the lips
        cepstra[:, 0] = np.repeat([70, 70 - swing, 70, 70 + swing, 70], 20)
        assert model.audio.decode(model.reader, example)[0].words == words


@pytest.mark.parametrize(
    ("header", "arrays"),
    [(HEADER, ARRAYS), (SVM_HEADER, SVM_ARRAYS), (AUDIO_HEADER, AUDIO_ARRAYS)],
    ids=["hmms", "svm", "audio"],
)
def test_format_1_is_saved_again_whole(header, arrays, tmp_path):
    def read(text):  # a step may gain settings, since they only record how it was fitted
        return json.loads(
            text, object_hook=lambda d: d | {"settings": d["settings"]["k"]} if "kind" in d else d
        )

    save_model(load_model(write_model(tmp_path / "old", header, arrays)), tmp_path / "new")
    with np.load(tmp_path / "new") as archive:
        expected = read(header) | {"version": 2}
        if "audio" in expected:  # no release has written other values here than those of the video
            expected["audio"] |= {key: expected[key] for key in ("corpus", "crop_width")}
        assert read(archive["chavf.json"]) == expected
        assert {name: archive[name].tolist() for name in archive if name != "chavf.json"} == arrays


def test_kernels_of_format_2_read_as_ever(tmp_path):
    reader = load_reader(write_model(tmp_path / "old", KERNEL_HEADER, KERNEL_ARRAYS))
    assert reader.predict([lit(50), lit(150)]) == ["dark", "light"]
    # The HMMs find light, then dark; a classifier that has the names the other way round overrules them.
    header = HEADER[:-1].replace('"version": 1', '"version": 2') + ', "kernels": [["light", "dark"]]}'
    reader = load_reader(write_model(tmp_path / "old", header, ARRAYS | KERNEL_ARRAYS))
    assert reader.predict([lit(100, 150, 100, 50, 100)]) == ["dark light"]


@pytest.mark.parametrize("recipe", ["lbp-svm", "chavf-svm", "plus"])
def test_a_saved_phrase_reader_reads_the_same(recipe, small_corpus, tmp_path):
    experiment = Experiment(small_corpus("phrases"), "smoke", jobs=1)
    reader = experiment.train(RECIPES[recipe].on("gray"), experiment.folds[0].train)
    save_reader(reader, tmp_path / "model")
    mouths = [clip.mouth() for clip in experiment.prepared.clips]
    ours, theirs = (r.predict(mouths) for r in (load_reader(tmp_path / "model"), reader))
    assert ours == theirs and len(set(ours)) == 3


def test_a_subclass_is_refused(experiment, tmp_path):
    class Special(WordHmms):
        pass

    reader = experiment.train(Recipe("mine", [Branch(dct)], recogniser=Special()), experiment.folds[0].train)
    with pytest.raises(ChavfError, match="cannot hold a Special"):
        save_reader(reader, tmp_path / "new")


def test_a_model_names_no_clip_and_no_speaker(small_corpus, tmp_path):
    corpus = small_corpus(items=2)
    short = replace(corpus.utterances[0], name="/home/private/anna.mp4", words=("oh",) * 40)
    experiment = Experiment(replace(corpus, utterances=[short, *corpus.utterances[1:]]), "smoke", jobs=1)
    save_model(model := train_model(experiment, "dct-lda"), tmp_path / "model")
    assert any("anna.mp4: too short" in line for line in model.reader.warnings_)
    assert not re.search(rb"private|anna|sim00", (tmp_path / "model").read_bytes())


def test_a_full_disk_leaves_the_old_model(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    model = load_model(path := write_model(tmp_path / "model"))
    before = path.read_bytes()
    monkeypatch.setattr(np, "save", full)
    with pytest.raises(OSError, match="No space") as caught:
        save_model(model, path)
    assert caught.value.filename == str(path) and path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_leaves_the_old_model(tmp_path):
    before = (path := write_model(tmp_path / "model")).read_bytes()
    script = "import os, sys, numpy; from chavf_lib.experiments import load_model, save_model; "
    script += "numpy.save = lambda *_, **__: os._exit(9); save_model(load_model(sys.argv[1]), sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "recipe", [RECIPES["dct-lda"], RECIPES["chavf"].on("gray"), RECIPES["plus"].on("gray"), UNUSUAL]
)
def test_a_saved_reader_reads_the_same(recipe, experiment, tmp_path):
    reader = experiment.train(recipe, experiment.folds[0].train)
    save_reader(reader, tmp_path / "model")
    loaded = load_reader(tmp_path / "model")
    for clip in experiment.prepared.clips:
        [ours], [theirs] = loaded.decode([clip.mouth()]), reader.decode([clip.mouth()])
        assert (ours.segments, ours.score) == (theirs.segments, theirs.score)


def test_damage_anywhere_is_reported_or_harmless(tmp_path):
    path = write_model(tmp_path / "model", relevance4=np.arange(600.0))  # longer than one read of a zip
    save_reader(reader := load_reader(path), tmp_path / "expected")
    whole, places = path.read_bytes(), range(0, path.stat().st_size, 13)
    spoilt = [whole[:i] + bytes([whole[i] ^ 0x21]) + whole[i + 1 :] for i in places]
    for data in [*spoilt, *(whole[:i] for i in places[::9]), whole.replace(b"(600,)", b"(500,)")]:
        path.write_bytes(data)
        try:
            save_reader(load_reader(path), tmp_path / "found")
        except ChavfError as error:
            assert str(error) == f"{path} is damaged, or is not a chavf model"
        else:
            assert (tmp_path / "found").read_bytes() == (tmp_path / "expected").read_bytes()
    path.write_bytes(whole.replace(b"PK\1\2", b"PK\0\0"))
    with pytest.raises(ChavfError, match="left alone"):
        save_reader(reader, path)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_text("some notes"), "not a chavf model"),
        (lambda path: np.savez(path, a=[1]), "not a chavf model"),
        (lambda path: write_model(path, "[]"), "not a chavf model"),
        (lambda path: write_model(path, stay=[0.5]), "damaged"),
        (lambda path: write_model(path, SVM_HEADER, SVM_ARRAYS, intercepts=[0.0, 0.0]), "damaged"),
        (lambda path: write_model(path, mean6=np.array([{}])), "damaged"),  # which would need pickle
        (lambda path: write_model(path, '{"version": 3}'), "format 3, which needs a newer chavf"),
    ],
)
def test_foreign_and_newer_files_are_refused(write, message, tmp_path):
    write(tmp_path / "model.npz")
    with pytest.raises(ChavfError, match=f"model.npz .*{message}"):
        load_reader(tmp_path / "model.npz")


def test_only_a_model_is_overwritten(tmp_path):
    reader = load_reader(write_model(tmp_path / "model"))
    save_reader(reader, tmp_path / "model")
    (tmp_path / "thesis.txt").write_text("three years")
    np.savez(tmp_path / "data.npz", a=[1])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in ("thesis.txt", "data.npz", "."):
        with pytest.raises(ChavfError, match="left alone"):
            save_reader(reader, tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before and len(before) == 3


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (AUDIO, "must hold a reader of video"),
        (Recipe("mine", [Branch(lambda video: dct(video), [LDA(3)])]), "features must be among"),
        (Recipe("pca", [Branch(dct, [PCA(3)])]), "cannot hold a PCA"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(recipe, message, experiment, tmp_path):
    with pytest.raises(ChavfError, match=message):
        save_reader(experiment.train(recipe, experiment.folds[0].train), tmp_path / "model")
    assert not any(tmp_path.iterdir())
