"""The figures that the project must reach on real recordings."""

from dataclasses import replace

import numpy as np
import pytest

from chavf_lib.corpora import load_corpus
from chavf_lib.experiments import AUDIO, PROFILES, RECIPES, Experiment, PhoneExperiment, Phones
from chavf_lib.experiments.phones import AUDIO_PHONES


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
    ("recipe", "least"),
    [("dct-lda", 87), ("chavf", 87), ("plus", 92), pytest.param(AUDIO, 96, id="audio-96")],
)
def test_one_fold_of_grid(recipe, least, grid):
    assert accuracy(grid, recipe) >= least


def test_shuffled_transcripts_do_not_beat_chance_on_grid(grid):
    utterances = grid.corpus.utterances[::4]
    order = np.random.default_rng(0).permutation(len(utterances))
    shuffled = [replace(u, words=utterances[i].words) for u, i in zip(utterances, order, strict=True)]
    [result] = Experiment(replace(grid.corpus, utterances=shuffled), grid.profile).evaluate(["chavf"])
    assert result.accuracy.low < 100 * np.mean([1 / 4, 1 / 4, 1 / 4, 1 / 25, 1 / 10, 1 / 4])


def test_phones_align_grids_words_and_triphones_beat_monophones(grid, real_root):
    corpus = load_corpus("grid", real_root("grid"))
    phones = PhoneExperiment(Experiment(replace(corpus, utterances=corpus.utterances[::4]), grid.profile))
    [fold], gaps = phones.folds, []
    for clip, found in zip(fold.train, phones.labels(fold).alignments, strict=True):
        if times := clip.utterance.word_times:
            gaps.append(np.abs(np.array([segment[:2] for segment in found.word_segments]) / 100 - times))
    if gaps:
        assert np.median(gaps) <= 0.04 and np.percentile(gaps, 90) <= 0.2
    tied, plain = phones.evaluate([replace(AUDIO_PHONES, recogniser=Phones(t)) for t in (True, False)])
    assert tied.gain_over(plain).low > 0


@pytest.mark.parametrize(("modality", "least"), [("gray", 90), ("both", 90), ("depth", 85)])
def test_miracl(modality, least, real_root):
    experiment = Experiment(load_corpus("miracl", real_root("miracl")), protocol="repetitions")
    assert accuracy(experiment, RECIPES["dct-lda"].on(modality)) >= least


def test_avletters_reaches_zhao_et_als_figure(real_root):
    experiment = Experiment(load_corpus("avletters", real_root("avletters")), protocol="repetitions")
    assert accuracy(experiment, "lbp-svm") >= 62.8
