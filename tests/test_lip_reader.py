"""`LipReader` on plain arrays, as a scikit-learn user meets it."""

import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from chavf_lib import Branch, LipReader, Recipe
from chavf_lib.corpora.simulator import RATE
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import PROFILES, Experiment
from chavf_lib.features import dynamic_dct, lbp_top, precomputed
from chavf_lib.hmm import Grammar
from chavf_lib.recognition import RECIPES, Model, Pooled, Svm, load_model, pool, save_model
from chavf_lib.reduction import LDA

ONE_FOLD = replace(PROFILES["default"], first_fold_only=True)


def arrays(utterances):
    videos = [utterance.recording.mouth().gray for utterance in utterances]
    return videos, [" ".join(u.words) for u in utterances], [u.speaker for u in utterances]


@pytest.fixture(scope="module")
def phrases(small_corpus):
    return arrays(small_corpus("phrases", speakers=4).utterances)


@pytest.fixture(scope="module")
def fitted(phrases):
    return LipReader("dct-lda", RATE).fit(*phrases)


@pytest.mark.parametrize(
    ("name", "part"), [("chavf", "digits"), ("plus", "digits"), ("plus", "phrases"), ("chavf-svm", "phrases")]
)
def test_it_reads_as_an_experiment_does_and_uses_no_cache(name, part, small_corpus, new_cache):
    experiment = Experiment(small_corpus(part, speakers=6), ONE_FOLD, jobs=1)
    [result], [(train, test)] = experiment.evaluate([RECIPES[name].on("gray")]), experiment.folds
    videos, texts, speakers = arrays([clip.utterance for clip in train])
    sounds, folder = [clip.sound() for clip in train], new_cache()
    reader = LipReader(
        name, RATE, experiment.corpus.grammar if part == "digits" else None, experiment.states
    ).fit(videos, texts, speakers=speakers, audio=sounds)
    videos, texts, _ = arrays([clip.utterance for clip in test])
    assert reader.predict(videos) == [" ".join(trial.hypothesis) for trial in result.trials]
    assert 100 * reader.score(videos, texts) == pytest.approx(result.accuracy.value)
    assert [len(track) for track in reader.transform(videos)] == list(map(len, videos))
    assert not any(folder.iterdir())


def test_cross_validation_by_speaker(phrases):
    videos, texts, speakers = phrases
    scores = cross_val_score(
        LipReader("lbp-svm", RATE), videos, texts, groups=speakers, cv=LeaveOneGroupOut()
    )
    assert scores[-1] == LipReader("lbp-svm", RATE).fit(videos[:9], texts[:9]).score(videos[9:], texts[9:])


def test_a_search_obeys_nested_settings_and_leaves_the_named_recipe_alone(phrases):
    grid = {"recipe__branches__0__feature__count": [2, 9], "recipe__branches__0__steps__0__k": [1, 5]}
    search = GridSearchCV(LipReader("dct-lda", RATE), grid, cv=2, error_score="raise").fit(*phrases[:2])
    [[step]] = search.best_estimator_.front_end_.cascade.branches
    count, k = search.best_params_.values()
    assert step.projection_.shape == (3 * count, k) and RECIPES["dct-lda"].branches[0].steps[0].k == 20
    assert clone(search.best_estimator_).get_params().items() >= search.best_params_.items()


def test_a_setting_of_plus_is_obeyed_on_phrases_too(phrases):
    def settings(reader):
        reader.fit(*(column[:6] for column in phrases))
        return reader.front_end_.cascade.joint[0].k, reader.recogniser_.decay

    small = RECIPES["plus"].with_settings(branches=[Branch(dynamic_dct)])
    assert settings(LipReader(small, RATE)) == (30, 3)
    assert settings(LipReader(small, RATE).set_params(recipe__recogniser__decay=1.5)) == (30, 1.5)
    assert settings(LipReader(replace(small, joint=[LDA(4)]), RATE)) == (4, 3)
    with pytest.raises(ChavfError, match="no setting joint__0__kk: did you mean joint__0__k"):
        LipReader("plus").set_params(recipe__joint__0__kk=3)


def test_a_classifier_gets_standardised_pools(phrases):
    videos, texts, _ = phrases
    pools = [pool(dynamic_dct(video), 3) for video in videos]
    theirs = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(pools[:9], texts[:9])
    reader = LipReader(Recipe("mine", [Branch(dynamic_dct)], recogniser=LogisticRegression()), RATE)
    reader.set_params(recipe__recogniser__C=0.01).fit(videos[:9], texts[:9])
    np.testing.assert_allclose(reader.recogniser_.classifier_.coef_, theirs[-1].coef_, atol=1e-4)
    assert reader.predict(videos) == theirs.predict(pools).tolist()
    counting = Recipe("counts", [Branch(lbp_top)], recogniser=Pooled(MultinomialNB(), segments=2))
    assert LipReader(counting, RATE).fit(videos, texts).score(videos, texts) > 0.5


class Nearest:
    """A user's recogniser, which is no estimator."""

    def fit(self, tracks, texts, task):
        self.known, self.rate = {len(t): text for t, text in zip(tracks, texts, strict=True)}, task.rate

    def recognise(self, track):
        return self.known[min(self.known, key=lambda length: abs(length - len(track)))]


@pytest.mark.parametrize("part", ["phrases", "digits"])
def test_a_users_recogniser_is_what_an_experiment_scores(part, small_corpus):
    experiment = Experiment(small_corpus(part), "smoke", jobs=2)
    recipe = Recipe("mine", [Branch(dynamic_dct)], recogniser=(mine := Nearest()))
    [result], [(train, test)] = experiment.evaluate([recipe]), experiment.folds
    known = {len(clip.mouth().times): clip.words for clip in train}
    nearest = [min(known, key=lambda length: abs(length - len(clip.mouth().times))) for clip in test]
    assert [trial.hypothesis for trial in result.trials] == [known[length] for length in nearest]
    assert not vars(mine) and experiment.train(recipe).recogniser_.recogniser_.rate == RATE


@pytest.mark.parametrize(
    ("recogniser", "name"),
    [
        (KMeans(), "KMeans"),
        (LinearRegression(), "LinearRegression"),
        ("svm", "svm"),
        (Svm, r"Svm\(\)"),
        (3, "int"),
    ],
)
def test_anything_else_is_refused_by_name(recogniser, name):
    with pytest.raises(ChavfError, match=name):
        Recipe("mine", [Branch(lbp_top)], recogniser=recogniser)


def test_the_same_pictures_in_any_type_or_size_read_the_same(fitted, phrases):
    video = phrases[0][0]
    larger = np.array([cv2.resize(frame, (100, 100), interpolation=cv2.INTER_NEAREST) for frame in video])
    first, *others = fitted.transform([video, video / 255, video.astype(int), video.tolist(), larger])
    assert all(np.array_equal(first, other) for other in others)


def test_a_clip_too_short_for_any_word_still_gets_a_guess(fitted, phrases):
    assert fitted.predict([phrases[0][0][20:22]])[0] in phrases[1] and fitted.predict([]) == []


def test_it_survives_pickle_and_a_model_file(fitted, phrases, tmp_path):
    save_model(Model(fitted), tmp_path / "model")
    np.save(tmp_path / "clip.npy", phrases[0][1])
    model, expected = load_model(tmp_path / "model"), fitted.predict(phrases[0])
    assert (
        pickle.loads(pickle.dumps(fitted)).predict(phrases[0]) == model.reader.predict(phrases[0]) == expected
    )
    assert model.transcribe(tmp_path / "clip.npy").text == expected[1]


@pytest.mark.parametrize("recipe", ["features", Recipe("hmms", [Branch(precomputed, [LDA(9)])])])
def test_features_from_elsewhere(recipe, phrases):
    tracks, texts = list(map(dynamic_dct, phrases[0])), phrases[1]
    assert LipReader(recipe, RATE).fit(tracks, texts).score(tracks, texts) > 0.9


def test_texts_come_back_as_they_were_given(phrases):
    texts = ["Grüß Gott!", "=1+1", "你好"] * 4
    assert LipReader("lbp-svm").fit(phrases[0], texts).predict(phrases[0][:3]) == texts[:3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda v, t: LipReader("chav").fit(v, t), "recipe must be one of"),
        (lambda v, t: LipReader(rate=0).fit(v, t), "rate must be"),
        (lambda v, t: LipReader().fit(v, t[1:]), "texts must be a list with an entry for each of the 12"),
        (lambda v, t: LipReader().fit(v, t, speakers="abc"), "speakers must be a list"),
        (lambda v, t: LipReader().fit(v, range(12)), r"texts\[0\] must be a string"),
        (lambda v, t: LipReader().fit([], []), "no videos"),
        (lambda v, t: LipReader().fit(["a.mp4"], ["a"]), "read_mouth"),
        (lambda v, t: LipReader().fit([np.zeros((9, 50, 50, 3))], ["a"]), "frames, height, width"),
        (lambda v, t: LipReader().fit([np.zeros((9, 50))] * 2, ["a", "b"]), "it has no video"),
        (lambda v, t: LipReader("features").fit(v, t), "it has no features"),
        (lambda v, t: LipReader("audio").fit(v, t), "it has no sound"),
        (lambda v, t: LipReader().fit(v, t, audio=[np.ones(99_000)] * 12), "16 kHz sound as long as"),
        (lambda v, t: LipReader("lbp-svm").fit(v[:2], ["a b", "b a"]), "needs isolated phrases"),
        (lambda v, t: LipReader(grammar=Grammar.loop(["hello"])).fit(v, t), "which the grammar lacks"),
        (lambda v, t: LipReader("lbp-svm").fit(v, t).predict(v[0]), "in brackets"),
        (lambda v, t: LipReader("lbp-svm").fit(v, t).predict(v, [None] * 12), "only the lips"),
        (lambda v, t: LipReader("lbp-svm").fit(v, t).decode(v), "no HMMs"),
        (lambda v, t: Recipe("mine", [lbp_top]), "at least one branch"),
        (lambda v, t: Branch(lbp_top, LDA(3)), "list of scikit-learn transformers"),
    ],
)
def test_a_mistake_is_named(call, message, phrases):
    with pytest.raises(ChavfError, match=message):
        call(*phrases[:2])


def test_phrases_in_order_are_stratified(phrases):
    order = np.argsort(phrases[1])
    videos, texts = ([column[i] for i in order] for column in phrases[:2])
    plain = cross_val_score(LipReader("lbp-svm", RATE), videos, texts, cv=3, scoring="accuracy")
    stratified = cross_val_score(LipReader("lbp-svm", RATE), videos, texts, cv=StratifiedKFold(3))
    assert plain.tolist() == stratified.tolist() and plain.any()


def test_clips_must_be_scaled_as_the_training_clips_were(fitted, phrases, tmp_path):
    videos, texts, _ = phrases
    standard = [video / 127.5 - 1 for video in videos]
    other = LipReader("dct-lda", RATE).fit(standard, texts)
    assert other.score(standard, texts) > 0.9
    for reader, clips in (fitted, standard), (other, videos):
        with pytest.raises(ChavfError, match="scale all clips alike"):
            reader.predict(clips)
    with pytest.raises(ChavfError, match="other values"):
        save_model(Model(other), tmp_path / "model")


def test_its_own_settings_change_nothing_and_a_failed_fit_spoils_nothing(phrases):
    plus = LipReader("plus")
    assert plus.set_params(**plus.get_params()).recipe.for_phrases == RECIPES["plus"].for_phrases
    reader = LipReader("lbp-svm").fit(*phrases)
    with pytest.raises(ChavfError, match="two classes"):
        reader.fit(phrases[0][:2], ["hello"] * 2)
    assert reader.predict(phrases[0]) == phrases[1]


class Shouting:
    def fit(self, tracks, texts, task):
        self.task = task

    def recognise(self, track):
        return self.task.transcripts[0][0].upper()


def test_a_recogniser_may_keep_its_task_and_answer_in_another_case(phrases):
    reader = LipReader(Recipe("mine", [Branch(dynamic_dct)], recogniser=Shouting()), RATE).fit(*phrases)
    assert pickle.loads(pickle.dumps(reader)).predict(phrases[0][:1]) == phrases[1][:1]


def test_an_unfitted_reader_says_so(phrases):
    with pytest.raises(NotFittedError):
        LipReader().predict(phrases[0])
