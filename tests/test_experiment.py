from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, ttest_1samp
from sklearn.metrics import mutual_info_score

from chavf_lib.corpora import Utterance
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import (
    AUDIO,
    PROFILES,
    RECIPES,
    Branch,
    Experiment,
    Missing,
    Recipe,
    Relevance,
    fuse,
    labelled_frames,
    relevance,
)
from chavf_lib.experiments.folds import assign_folds
from chavf_lib.features import dct, dynamic_dct
from chavf_lib.hmm import Grammar
from chavf_lib.recognition import WordHmms
from chavf_lib.recognition.fusion import WEIGHTS
from chavf_lib.recognition.validation import best_of, held_out
from chavf_lib.reduction import MutualInfoSelector

EVERY_FOLD = replace(PROFILES["smoke"], first_fold_only=False)


def changed(corpus, names):
    """These utterances get a stranger's recording, and the next utterance's words."""
    following = corpus.utterances[1:] + corpus.utterances[:1]
    utterances = [
        replace(u, words=other.words, recording=replace(u.recording, seed=1)) if u.name in names else u
        for u, other in zip(corpus.utterances, following, strict=True)
    ]
    return replace(corpus, utterances=utterances)


def numbers(value):
    """Every array and setting within a fitted object, in a form that compares exactly."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, list | tuple):
        return list(map(numbers, value))
    if isinstance(value, dict):
        return numbers(list(value.items()))
    if hasattr(value, "__dict__") and not callable(value):
        return {name: numbers(item) for name, item in vars(value).items()}
    return value


@pytest.mark.parametrize(("recipe", "part"), [("chavf", "digits"), ("chavf-svm", "phrases")])
def test_nothing_fitted_depends_on_the_test_fold(recipe, part, small_corpus, new_cache):
    def model(corpus):
        folder = new_cache()
        experiment = Experiment(corpus, "smoke", jobs=1)
        [result] = experiment.evaluate([RECIPES[recipe].on("gray")])
        reader = experiment.train(RECIPES[recipe].on("gray"), experiment.folds[0].train)
        assert len(list(folder.glob("readers/*/*"))) == 1  # so this is the one that was tested
        return experiment.folds[0], result, numbers([reader.front_end_.cascade, reader.recogniser_])

    corpus = small_corpus(part, items=2)
    fold, result, first = model(corpus)
    _, other_result, second = model(changed(corpus, {clip.utterance.name for clip in fold.test}))
    for a, b in zip(result.trials, other_result.trials, strict=True):
        assert a.utterance.words != b.utterance.words and a.utterance.recording != b.utterance.recording
    assert first == second
    _, _, third = model(changed(corpus, {fold.train[0].utterance.name}))
    assert first[0] != third[0] and first[1] != third[1]


def test_a_fusions_weight_does_not_depend_on_the_test_fold(small_corpus, new_cache):
    def fused(corpus):
        new_cache()
        experiment = Experiment(corpus, "smoke", folds=4, jobs=1)
        fusion = fuse(experiment, AUDIO, RECIPES["dct-lda"].on("gray"))
        best_on_test = best_of(WEIGHTS, np.array([result.errors.credit for result in fusion.at.values()]))
        return experiment.folds[0], fusion.weight, best_on_test

    corpus = small_corpus(speakers=4, items=4)
    fold, weight, best_on_test = fused(corpus)
    _, same_weight, other_best = fused(changed(corpus, {clip.utterance.name for clip in fold.test}))
    assert weight == same_weight and best_on_test != other_best


@pytest.mark.parametrize("name", RECIPES)
def test_shuffled_transcripts_cannot_be_read(name, small_corpus):
    corpus, rng = small_corpus("phrases", speakers=12, items=4), np.random.default_rng(0)
    words = rng.permutation([u.words[0] for u in corpus.utterances]).tolist()
    shuffled = [replace(u, words=(word,)) for u, word in zip(corpus.utterances, words, strict=True)]
    experiment = Experiment(replace(corpus, utterances=shuffled), EVERY_FOLD, folds=2, jobs=1)
    recipe, seen = RECIPES[name].on("gray"), experiment.folds[0].train
    assert experiment.evaluate([recipe])[0].errors.credit <= binom.isf(0.01, 48, 1 / 4)
    reader = experiment.train(recipe, seen)  # it does learn its training clips by heart, so a leak would show
    assert reader.score([clip.mouth() for clip in seen], [clip.words[0] for clip in seen]) > 0.7


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("protocol", "field"), [("speakers", "speaker"), ("repetitions", "repetition")])
@pytest.mark.parametrize("count", [2, 3, 99, None])
def test_folds_never_divide_a_group(seed, protocol, field, count):
    draws = np.random.default_rng(seed).integers(0, [7, 12], (60, 2)).tolist()
    utterances = [Utterance(str(i), f"s{s}", ("a",), None, r) for i, (s, r) in enumerate(draws)]
    folds_of = defaultdict(set)
    for utterance, fold in zip(utterances, assign_folds(utterances, protocol, count), strict=True):
        folds_of[getattr(utterance, field)].add(fold)
    sizes = Counter(fold for [fold] in folds_of.values())
    assert len(sizes) == min(count or 99, len(folds_of)) and np.ptp(list(sizes.values())) <= 1
    sides = {(u.speaker, aside) for u, aside in zip(utterances, held_out(utterances), strict=True)}
    assert len(sides) == len(dict(sides)) and {aside for _, aside in sides} == {False, True}


def test_one_speaker_is_divided_by_utterances(small_corpus):
    corpus = small_corpus(speakers=1, items=6)
    assert [len(fold.test) for fold in Experiment(corpus, jobs=1).folds] == [2, 1, 1, 1, 1]
    with pytest.raises(ChavfError, match="at least two speakers"):
        Experiment(corpus, protocol="speakers", jobs=1).evaluate(["dct-lda"])


def test_copies_and_bad_files_are_rejected_and_move_no_fold(small_corpus, tmp_path):
    corpus = small_corpus()
    (tmp_path / "bad.mp4").write_text("not a video")
    recordings = [corpus.utterances[0].recording, *(FaceVideo(tmp_path / n) for n in ("bad.mp4", "gone.mp4"))]
    spoilt = list(corpus.utterances)
    for index, recording in zip((3, 4, 6), recordings, strict=True):
        spoilt[index] = replace(spoilt[index], recording=recording)
    whole, fewer = (Experiment(replace(corpus, utterances=u), jobs=1) for u in (corpus.utterances, spoilt))
    rejected = fewer.prepared.rejected
    assert set(rejected) == {"sim001/01", "sim001/02", "sim002/01"}
    assert "copy of sim000/01" in rejected["sim001/01"] and "gone.mp4" in rejected["sim002/01"]
    for a, b in zip(whole.folds, fewer.folds, strict=True):
        assert [clip for clip in a.test if clip.utterance.name not in rejected] == b.test


def test_a_row_that_the_corpus_cannot_give_is_missing(small_corpus, without_sound):
    corpus = small_corpus(items=2)
    entry, mute = replace(corpus.entry, streams=["gray"]), list(map(without_sound, corpus.utterances))
    experiment = Experiment(replace(corpus, entry=entry, utterances=mute), "smoke", jobs=1)
    rows = {modality: RECIPES["dct-lda"].on(modality) for modality in ("depth", None, "both")}
    table = experiment.run({**rows, "audio": AUDIO, "svm": "lbp-svm"})
    assert table.pop(None).modality == "gray"
    assert table == {
        "depth": Missing("needs depth"),
        "both": Missing("needs depth"),
        "audio": Missing("needs audio"),
        "svm": Missing("needs isolated phrases"),
    }
    assert fuse(experiment, AUDIO, "dct-lda").chosen == Missing("needs audio")
    with pytest.raises(ChavfError, match="audio needs audio, which simulated"):
        experiment.evaluate([AUDIO])


def test_a_word_that_training_never_saw_is_noted_and_never_read(small_corpus):
    corpus = small_corpus(items=2)
    corpus = replace(corpus, grammar=Grammar.loop([*corpus.grammar.words, "ten"]))
    [result] = Experiment(corpus, "smoke", jobs=1).evaluate(["dct-lda"])
    assert any("never said" in note and "ten" in note for note in result.notes)
    assert {word for t in result.trials for word in t.hypothesis} <= {
        w for u in corpus.utterances for w in u.words
    }


@pytest.mark.parametrize(("words", "count"), [(1, 1), (12, 1), (13, 2), (999, 3), (np.inf, 3)])
def test_curves_use_the_first_folds_that_test_enough_words(words, count, small_corpus):
    experiment = Experiment(small_corpus(), replace(EVERY_FOLD, curve_words=words), jobs=1)
    assert experiment.for_curves().folds == experiment.folds[:count] and len(experiment.folds) == 3


@pytest.mark.parametrize("criterion", ["mmi", "mrmr", "cmi", "cmim"])
def test_a_selection_cut_from_the_shared_one_equals_a_direct_fit(criterion, small_corpus):
    experiment = Experiment(small_corpus(items=2), "smoke", jobs=1)
    frames, labels = labelled_frames(experiment, dynamic_dct, "gray")
    for k in (7, 20):
        recipe = Recipe("cut", [Branch(dynamic_dct, [MutualInfoSelector(criterion, k)])], modality="gray")
        [[cut]] = experiment.train(recipe, experiment.folds[0].train).front_end_.cascade.branches
        assert numbers(cut) == numbers(MutualInfoSelector(criterion, k).fit(frames, labels))


def test_relevance_agrees_with_sklearn(small_corpus):
    experiment = Experiment(small_corpus(speakers=4), "smoke", folds=4, jobs=1)
    found = relevance(experiment, dct)
    for stream, bits in zip(("gray", "depth"), found.bits, strict=True):
        frames, labels = labelled_frames(experiment, dct, stream)
        codes = [np.digitize(x, np.histogram_bin_edges(x, 100)[1:-1]) for x in frames.T.astype(float)]
        np.testing.assert_allclose(bits, [mutual_info_score(c, labels) / np.log(2) for c in codes], atol=5e-3)
    assert found.jackknife.shape == (3, 2, 32) and found.bits.mean() > found.shuffled.mean() > 0


def test_the_jackknife_of_a_mean_is_students_interval():
    x = np.random.default_rng(0).normal(size=8)
    without = np.array([np.delete(x, i).mean() for i in range(8)])
    found = Relevance(np.array(x.mean() + 1), np.array(1), without).estimate(float)
    assert found == pytest.approx((x.mean(), *ttest_1samp(x, 0).confidence_interval()))


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (lambda video: dct(video)[1:], "a row for each"),
        (lambda video: video, "frames, values"),
        (lambda video: dct(video) * np.nan, "NaN"),
    ],
)
def test_a_faulty_feature_is_named(feature, message, small_corpus):
    with pytest.raises(ChavfError, match=f"the result of <lambda> .*{message}"):
        Experiment(small_corpus(items=2), "smoke", jobs=1).evaluate([Recipe("mine", [Branch(feature)])])


def with_split(corpus, splits):
    marked = [replace(u, split=splits[int(u.speaker[-1])]) for u in corpus.utterances]
    return Experiment(replace(corpus, utterances=marked), "smoke", jobs=1)


def test_a_split_trains_on_train_chooses_on_dev_and_scores_test(small_corpus):
    class AllOrNothing(WordHmms):
        penalties = (0, 10**9)

    corpus, recipe = (
        small_corpus(speakers=5),
        replace(AUDIO, recogniser=AllOrNothing()),
    )
    experiment = with_split(corpus, ["train", "test", "train", "dev", "train"])
    [result], reader = experiment.evaluate([recipe]), experiment.train(recipe)
    assert (result.protocol, {t.utterance.speaker for t in result.trials}) == ("split", {"sim001"})
    assert {clip.speaker for clip in experiment.training_clips} == {"sim000", "sim002", "sim004"}

    # Development clips that claim only one word are best read as silence, and change nothing else.
    other = [replace(u, words=u.words[:1]) if u.speaker == "sim003" else u for u in corpus.utterances]
    again = with_split(replace(corpus, utterances=other), ["train", "test", "train", "dev", "train"])
    ours, theirs = reader.recogniser_, again.train(recipe).recogniser_
    assert theirs.penalty_ > ours.penalty_ and np.array_equal(ours.hmms_.means, theirs.hmms_.means)
    assert len(fuse(experiment, AUDIO, RECIPES["dct-lda"].on("gray")).chosen.trials) == 3


def test_a_split_is_never_set_aside_in_silence(small_corpus):
    split = with_split(small_corpus(), ["train", "train", "dev"])
    with pytest.raises(ChavfError, match="no usable clip is marked test"):
        split.evaluate(["dct-lda"])
    with pytest.raises(ChavfError, match="folds cannot be set"):
        Experiment(split.corpus, folds=3)
    with pytest.raises(ChavfError, match="column split"):
        Experiment(small_corpus(), protocol="split")
    assert len(Experiment(split.corpus, EVERY_FOLD, protocol="speakers", jobs=1).folds) == 3
