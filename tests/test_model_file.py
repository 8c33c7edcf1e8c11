import json
import zipfile
from functools import partial

import numpy as np
import pytest
from sklearn.decomposition import PCA

from chavf_lib.errors import ChavfError
from chavf_lib.experiments import AUDIO, RECIPES, Branch, Experiment, Recipe, load_reader, save_reader
from chavf_lib.features import dct, lbp_top
from chavf_lib.mouth import Mouth
from chavf_lib.reduction import CCA, LDA, DirectLDA

# Format 1, as users have it on disk. Never edit this to suit new code.
HEADER = """{
  "version": 1, "corpus": "simulated", "crop_width": 0.33, "rate": 25.0, "modality": "gray", "penalty": 2,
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
UNUSUAL = Recipe(
    "unusual",
    [Branch(partial(lbp_top, blocks=(1, 2)), [DirectLDA(8)]), Branch(partial(dct, count=6))],
    [CCA(np.int64(4), split=8)],
)


def write_model(path, header=HEADER, **arrays):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("chavf.json", header)
        for name, values in (ARRAYS | arrays).items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, values)
    return path


@pytest.fixture(scope="module")
def experiment(small_corpus):
    return Experiment(small_corpus(items=2), "smoke", jobs=1)


def test_a_file_of_format_1_is_read_and_written_as_ever(tmp_path):
    reader = load_reader(write_model(tmp_path / "old"))
    levels = np.repeat(np.uint8([100, 150, 100, 50, 100]), 5)
    found = reader.read(Mouth(np.tile(levels[:, None, None], (1, 50, 50)), np.arange(25) / 25))
    assert found.words == ("light", "dark")
    np.testing.assert_allclose([part[:2] for part in found.word_segments], [(18, 38), (58, 78)], atol=1)
    save_reader(reader, tmp_path / "new")
    with np.load(tmp_path / "new") as archive:
        assert json.loads(archive["chavf.json"]) == json.loads(HEADER)
        assert {name: archive[name].tolist() for name in archive if name != "chavf.json"} == ARRAYS


@pytest.mark.parametrize("recipe", [RECIPES["dct-lda"], RECIPES["chavf"].on("gray"), UNUSUAL])
def test_a_saved_reader_reads_the_same(recipe, experiment, tmp_path):
    reader = experiment.train(recipe, experiment.folds[0].train)
    save_reader(reader, tmp_path / "model")
    loaded = load_reader(tmp_path / "model")
    for clip in experiment.prepared.clips:
        ours, theirs = loaded.read(clip.mouth()), reader.read(clip.mouth())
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
        (lambda path: write_model(path, mean6=np.array([{}])), "damaged"),  # which would need pickle
        (lambda path: write_model(path, '{"version": 2}'), "format 2, which needs a newer chavf"),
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
        (AUDIO, "only HMMs that read video"),
        (Recipe("mine", [Branch(lambda video: dct(video), [LDA(3)])]), "features must be among"),
        (Recipe("pca", [Branch(dct, [PCA(3)])]), "cannot hold the step PCA"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(recipe, message, experiment, tmp_path):
    with pytest.raises(ChavfError, match=message):
        save_reader(experiment.train(recipe, experiment.folds[0].train), tmp_path / "model")
    assert not any(tmp_path.iterdir())
