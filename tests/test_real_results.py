"""The figures that the project must reach on real recordings."""

from dataclasses import replace

import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.experiments import AUDIO, PROFILES, RECIPES, Experiment


@pytest.fixture(scope="module")
def grid(real_root, tmp_path_factory):
    root, videos = real_root("grid"), tmp_path_factory.mktemp("videos")
    for utterance in load_corpus("grid", root).utterances:  # and so no .align file
        (videos / utterance.name).parent.mkdir(parents=True, exist_ok=True)
        (videos / utterance.name).symlink_to(utterance.recording.path)
    corpus = load_corpus("grid", videos)
    assert not any(utterance.word_times for utterance in corpus.utterances)
    return Experiment(corpus, replace(PROFILES["default"], first_fold_only=True))


def accuracy(experiment, recipe):
    [result] = experiment.evaluate([recipe])
    print(result.recipe, result.modality, result.accuracy, experiment.describe())  # shown by pytest -rP
    return result.accuracy.value


@pytest.mark.parametrize(
    ("recipe", "least"), [("dct-lda", 87), ("chavf", 87), pytest.param(AUDIO, 96, id="audio-96")]
)
def test_one_fold_of_grid(recipe, least, grid):
    assert accuracy(grid, recipe) >= least


@pytest.mark.parametrize(("modality", "least"), [("gray", 90), ("both", 90), ("depth", 85)])
def test_miracl(modality, least, real_root):
    experiment = Experiment(load_corpus("miracl", real_root("miracl")), protocol="repetitions")
    assert accuracy(experiment, RECIPES["dct-lda"].on(modality)) >= least


def test_avletters_reaches_zhao_et_als_figure(real_root):
    experiment = Experiment(load_corpus("avletters", real_root("avletters")), protocol="repetitions")
    assert accuracy(experiment, "lbp-svm") >= 62.8
