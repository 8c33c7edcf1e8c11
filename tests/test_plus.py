"""The recipe `plus`: its histograms, its kernel, and the weight that sound sets for itself."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import welch
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge

from chavf_lib.corpora.simulator import Take
from chavf_lib.experiments import RECIPES, Experiment, Missing, Noise, listen, train_model
from chavf_lib.features import add_noise, edge_histograms, mfcc, motion_histograms, pattern_histograms
from chavf_lib.recognition import alignment_kernel
from chavf_lib.recognition.alignment_kernel import SHARPNESS, KernelClassifier, fixed_length, global_alignment
from chavf_lib.recognition.audio_stream import add_voice, mismatch
from chavf_lib.reduction import ScaledPCA

HISTOGRAMS = [pattern_histograms, edge_histograms, motion_histograms]


def alignments(i, j):
    if (i, j) == (0, 0):
        return [[(0, 0)]]
    before = [(a, b) for a, b in [(i - 1, j), (i, j - 1), (i - 1, j - 1)] if min(a, b) >= 0]
    return [[*path, (i, j)] for cell in before for path in alignments(*cell)]


def warped_words(seed, count):
    """Three shapes, each said with a timing and a length of its own."""
    rng, shapes = np.random.default_rng(seed), np.random.default_rng(0).uniform(2, 9, (3, 5))
    times = [np.linspace(0, 1, rng.integers(6, 40)) ** rng.uniform(0.5, 2) for _ in range(count)]
    tracks = [
        np.sin(np.outer(t, shapes[n % 3])) + rng.normal(0, 0.2, (len(t), 5)) for n, t in enumerate(times)
    ]
    return [fixed_length(track.astype(np.float32)) for track in tracks], ["abc"[n % 3] for n in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_is_the_sum_over_every_alignment(seed):
    rng = np.random.default_rng(seed)
    first, second = (
        x / np.linalg.norm(x, axis=2, keepdims=True)
        for x in map(rng.normal, [0, 0], [1, 1], [(2, 4, 3), (3, 5, 3)])
    )
    sums = [
        [
            sum(np.exp(sum(SHARPNESS * (x[i] @ y[j] - 1) for i, j in path)) for path in alignments(3, 4))
            for y in second
        ]
        for x in first
    ]
    np.testing.assert_allclose(global_alignment(first, second), np.log(sums))


def test_the_classifier_agrees_with_sklearns_kernel_ridge_and_reads_new_timings():
    (sequences, labels), (new, truth) = warped_words(1, 40), warped_words(2, 30)
    classifier = KernelClassifier.trained(sequences, labels, decay=3)
    logs = global_alignment(classifier.examples, classifier.examples)
    kernel = np.exp((logs - (logs.diagonal()[:, None] + logs.diagonal()) / 2) / classifier.unit)
    targets = (np.array(labels)[:, None] == list("abc")).astype(float)
    ridge = alignment_kernel.RIDGE - 2 * min(0, np.linalg.eigvalsh(kernel)[0])
    theirs = KernelRidge(ridge, kernel="precomputed").fit(kernel, targets - targets.mean(axis=0))
    np.testing.assert_allclose(
        [classifier.scores(one) for one in sequences], theirs.predict(kernel), atol=1e-3
    )
    assert list(map(classifier.classify, new)) == truth


def test_near_copies_and_blank_tracks_do_not_upset_the_classifier():
    (sequences, labels), (new, truth) = warped_words(1, 30), warped_words(2, 30)
    copies = [np.roll(one, step, axis=0) for step in (-1, 0, 0, 1) for one in sequences]
    assert list(map(KernelClassifier.trained(copies, labels * 4, decay=0.5).classify, new)) == truth
    blank = fixed_length(np.zeros((1, 5), np.float32))
    assert np.isfinite(KernelClassifier.trained([blank] * 2, ["a", "b"], decay=3).scores(blank)).all()


def test_past_its_limit_the_classifier_keeps_every_class(monkeypatch):
    monkeypatch.setattr(alignment_kernel, "MOST_EXAMPLES", 9)
    sequences, labels = warped_words(1, 60)
    kept = [n for n in range(60) if labels[n] != "c" or n == 2]
    classifier = KernelClassifier.trained([sequences[n] for n in kept], [labels[n] for n in kept], decay=3)
    assert len(classifier.examples) == 9 and classifier.classify(sequences[2]) == "c"


@pytest.mark.parametrize("feature", HISTOGRAMS)
def test_histograms_ignore_light_and_stillness(feature):
    video = Take(0, ("nine",)).mouth().gray.astype(float)
    np.testing.assert_allclose(feature(3 * video + 500), feature(video), atol=2e-3)
    assert feature(video).std() > 0.01 and not np.abs(feature(video[[7] * 5])).max() > 1e-5


def test_gradient_histograms_tell_which_way_an_edge_lies_and_moves():
    x = np.arange(50) + np.zeros((50, 1))
    edges = edge_histograms(np.array([x, x.T])).reshape(2, 8, -1).mean(axis=2)
    assert edges.argmax(axis=1).tolist() == [6, 4]  # of (across, down) in -1, 0, 1: (1, 0) and (0, 1)
    there_and_back = np.array([x + t for t in (0, 1, 2, 3, 2, 1, 0)])
    moving = motion_histograms(there_and_back).reshape(7, 26, -1).mean(axis=2)
    assert (moving[1] - moving[5]).argmax() == 22 and (moving[5] - moving[1]).argmax() == 20  # (1, 0, +-1)


def test_scaled_pca_agrees_with_sklearn():
    X = np.random.default_rng(0).normal(size=(5000, 8)) * np.arange(1, 9) + 100
    ours, theirs = ScaledPCA(3).fit_transform(X, np.arange(5000) % 2), PCA(3).fit_transform(X)
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs) / np.sqrt(X.var(axis=0).sum()), atol=1e-4)


def test_pink_noise_has_its_snr_and_equal_power_in_each_octave():
    noise = add_noise(sound := np.ones(400_000), 10, colour="pink") - sound
    hertz, power = welch(noise, 16_000, nperseg=4096)
    octaves = [power[(a <= hertz) & (hertz < b)].sum() for a, b in pairwise(125 * 2 ** np.arange(7))]
    assert noise.var() == pytest.approx(0.1, rel=0.03) and np.ptp(octaves) < 0.1 * np.mean(octaves)


@pytest.fixture(scope="module")
def digits(small_corpus):
    return Experiment(small_corpus(speakers=6, items=4), "smoke", jobs=1)


def test_noise_and_another_voice_lower_the_weight_and_plus_uses_the_sound(digits):
    [fold] = digits.folds
    model = train_model(digits, "plus", fold.train)
    sound, other = fold.test[0].sound(), fold.test[-1].sound()
    clean, noisy, mixed = (mfcc(one) for one in (sound, add_noise(sound, -10), add_voice(sound, other, 3)))
    assert model.audio.weight(noisy) < 0.1 < model.audio.weight(clean)
    assert mismatch(model.audio.reader, mixed) > mismatch(model.audio.reader, clean)
    read = [model.audio.decode(model.reader, clip)[0].words for clip in fold.test]
    assert np.mean([words == clip.words for words, clip in zip(read, fold.test, strict=True)]) > 0.7


def test_in_pure_noise_an_utterance_is_read_from_the_lips(digits):
    recipe = RECIPES["dct-lda"].on("gray")
    clean, drowned = listen(digits, recipe, [Noise(None), Noise(-40)]).values()
    [lips] = digits.evaluate([recipe])
    assert [t.hypothesis for t in drowned.own.trials] == [
        t.hypothesis for t in lips.trials
    ] and not drowned.weights.any()
    assert clean.best.errors.credit >= lips.errors.credit and clean.weights.min() > 0


def test_listening_needs_sound(digits, without_sound):
    mute = replace(digits.corpus, utterances=list(map(without_sound, digits.corpus.utterances[:12])))
    assert listen(Experiment(mute, "smoke", jobs=1), "chavf", [Noise(0)]) == Missing("needs audio")
