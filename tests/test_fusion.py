from dataclasses import replace

import pytest

from chavf_lib.errors import ChavfError
from chavf_lib.experiments import AUDIO, RECIPES, Experiment, fuse
from chavf_lib.recognition.fusion import WEIGHTS


def reads(result):
    return [trial.hypothesis for trial in result.trials]


@pytest.fixture(scope="module")
def experiment(small_corpus):
    return Experiment(small_corpus(speakers=4, items=4), "smoke", folds=4, jobs=1)


def test_the_end_weights_are_each_stream_alone(experiment):
    fusion = fuse(experiment, AUDIO, "dct-lda")
    audio, video = experiment.evaluate([AUDIO, "dct-lda"])
    assert list(fusion.at) == list(WEIGHTS)
    assert reads(fusion.at[1]) == reads(audio) != reads(video) == reads(fusion.at[0])
    assert reads(fusion.chosen) == reads(fusion.at[fusion.weight.value])


def test_noise_harms_only_the_audio_and_lowers_its_weight(experiment):
    clean, noisy = (fuse(experiment, AUDIO, "dct-lda", snr) for snr in (None, -5))
    assert reads(clean.at[0]) == reads(noisy.at[0])
    assert clean.at[1].gain_over(noisy.at[1]).low > 0
    assert noisy.weight.value < clean.weight.value


def test_a_test_clip_without_sound_is_read_from_the_video(experiment, without_sound):
    tested = {clip.utterance for clip in experiment.folds[0].test}
    utterances = [without_sound(u) if u in tested else u for u in experiment.corpus.utterances]
    muted = Experiment(replace(experiment.corpus, utterances=utterances), "smoke", folds=4, jobs=1)
    fusion, [video] = fuse(muted, AUDIO, "dct-lda"), experiment.evaluate(["dct-lda"])
    assert reads(fusion.at[0.9]) == reads(video) and reads(fusion.at[1]) == [()] * 4
    assert sum("no sound" in note for note in fusion.chosen.notes) == 4


@pytest.mark.parametrize(("second", "message"), [(AUDIO, "first stream"), ("lbp-svm", "takes HMMs")])
def test_what_cannot_be_a_stream_is_refused(second, message, experiment):
    with pytest.raises(ChavfError, match=message):
        fuse(experiment, "dct-lda", second)


@pytest.mark.parametrize("recipes", [("plus", "dct-lda"), ("dct-lda", "plus")])
def test_a_kernel_rescores_its_stream_on_either_side(recipes, experiment):
    recipes = [RECIPES[name].on("gray") for name in recipes]
    fusion, alone = fuse(experiment, *recipes), experiment.evaluate(recipes)
    place = [recipe.name for recipe in recipes].index("plus")
    assert reads(fusion.at[1 - place]) == reads(alone[place])
