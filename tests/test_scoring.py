from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from chavf_lib.corpora import Utterance
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import Missing, Result
from chavf_lib.experiments.result import Trial
from chavf_lib.experiments.scoring import accuracy, gain
from chavf_lib.recognition.validation import best_of
from chavf_lib.recognition.word_errors import Errors, count_errors


@cache
def edit_distance(a, b):
    if not a or not b:
        return len(a + b)
    swap = edit_distance(a[1:], b[1:]) + (a[0] != b[0])
    return min(swap, 1 + edit_distance(a[1:], b), 1 + edit_distance(a, b[1:]))


def result(wrong, speakers):
    """Ten words an utterance, in two folds."""
    trials = [
        Trial(Utterance(str(i), str(speaker), ("a",) * 10, None), i % 2, (), (), Errors(10, count, 0, 0))
        for i, (count, speaker) in enumerate(zip(wrong, speakers, strict=True))
    ]
    return Result("recipe", "gray", 1, "utterances", trials, {}, [])


def test_word_errors_agree_with_a_plain_edit_distance():
    rng = np.random.default_rng(0)
    for _ in range(500):
        reference, hypothesis = (
            tuple(rng.choice(["a", "b", "a b"], rng.integers(n, 8)).tolist()) for n in (1, 0)
        )
        errors = count_errors(reference, hypothesis)
        assert errors.credit == len(reference) - edit_distance(reference, hypothesis)
        assert errors.insertions - errors.deletions == len(hypothesis) - len(reference)


def test_accuracy_is_the_mean_over_folds_and_may_be_negative():
    assert accuracy([1, 1, -2], [2, 6, 2], [0, 0, 1], ["a", "b", "c"]).value == pytest.approx((25 - 100) / 2)


def simulated(rng, speakers, mean, words):
    """The credit of 12 utterances from each speaker, whose own accuracies scatter widely round the mean."""
    groups = np.repeat(np.arange(speakers), 12)
    rates = rng.beta(20 * mean, 20 * (1 - mean), speakers)[groups]
    return rng.binomial(words, rates), [words] * len(groups), groups % 2, groups


@pytest.mark.parametrize("speakers", [2, 3, 5, 10, 24])
@pytest.mark.parametrize("mean", [0.2, 0.7, 0.95, 0.99])
@pytest.mark.parametrize("words", [1, 6])
def test_intervals_cover_the_truth_and_are_possible_scores(speakers, mean, words):
    rng = np.random.default_rng(0)
    found = np.array([accuracy(*simulated(rng, speakers, mean, words)) for _ in range(300)])
    value, low, high = found.T
    assert np.mean((low <= 100 * mean) & (100 * mean <= high)) >= 0.92
    assert ((low >= 0) & (low <= value) & (value <= high) & (high <= 100) & (high - low > 0.5)).all()


@pytest.mark.parametrize("speakers", [2, 3, 5, 10, 24])
@pytest.mark.parametrize("means", [(0.7, 0.6), (0.99, 0.99), (0.99, 0.95)])
def test_intervals_cover_the_true_gain(speakers, means):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        (ours, *design), (theirs, *_) = (simulated(rng, speakers, mean, 1) for mean in means)
        found.append(gain(ours - theirs, *design))
    _, low, high = np.transpose(found)
    truth = 100 * (means[0] - means[1])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.92
    assert ((low >= -100) & (low < high) & (high <= 100)).all()


@pytest.mark.parametrize("right", [0, 3, 1000, 1999, 2000])
def test_independent_clips_get_the_exact_binomial_interval(right):
    found = accuracy(np.arange(2000) < right, [1] * 2000, [0] * 2000, range(2000))
    assert found[1:] == pytest.approx(100 * np.array(binomtest(right, 2000).proportion_ci()), abs=0.01)


def test_a_gain_gets_students_interval_over_speakers():
    groups, gains = np.repeat(range(4), 50), [20, 45, 33, 10]
    found = gain(np.repeat(gains, 50), [100] * 200, [0] * 200, groups)
    assert found == pytest.approx((27, *ttest_1samp(gains, 0).confidence_interval()))


def test_speakers_who_score_alike_still_leave_doubt():
    value, low, high = accuracy(np.tile(np.arange(40) < 9, 2), [1] * 80, [0] * 80, np.repeat([0, 1], 40))
    assert 0 <= low < 15 < value == pytest.approx(22.5) and 35 < high < 100


def test_insertions_take_the_interval_under_zero():
    value, low, high = accuracy([-3, 1, -1, 0, -2, 1], [2] * 6, [0] * 6, range(6))
    assert -150 <= low < value < 0 < high < 100


def test_one_group_could_mean_any_score():
    assert accuracy([1, 0], [1, 1], [0, 1], ["a", "a"]) == (50, 0, 100)


def test_speakers_are_resampled_unless_there_is_only_one():
    wrong = np.repeat([0, 2, 4, 6, 8], 20)
    many, one = result(wrong, wrong), result(wrong, [0] * 100)
    assert (many.resampled, one.resampled) == ("speakers", "utterances")
    assert many.accuracy.value == pytest.approx(60) == one.accuracy.value
    assert many.accuracy.low < 40 and 50 < one.accuracy.low < 60
    assert many.errors == (1000, 400, 0, 0)


def test_a_gain_is_paired():
    wrong, speakers = np.arange(10), range(10)
    better, worse = result(wrong, speakers), result(wrong + 1, speakers)
    assert better.accuracy.low < worse.accuracy.value
    assert better.gain_over(worse) == pytest.approx((10, 6.8, 13.2), abs=0.01)
    assert worse.gain_over(better) == pytest.approx((-10, -13.2, -6.8), abs=0.01)
    missing = Missing("needs depth")
    assert better.gain_over(missing) == missing == missing.gain_over(better)
    with pytest.raises(ChavfError, match="same utterances"):
        better.gain_over(result(wrong[:8], speakers[:8]))


def test_a_tie_between_settings_goes_to_the_middle_one():
    assert best_of([0, 10, 20, 30, 40], np.array([1, 5, 5, 5, 2])) == 20
