from functools import cache

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from chavf_lib.corpora import Utterance
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import Missing, Result
from chavf_lib.experiments.result import Trial
from chavf_lib.experiments.scoring import Errors, best_of, count_errors, estimate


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
        said, read = (tuple(rng.choice(["a", "b", "a b"], rng.integers(n, 8)).tolist()) for n in (1, 0))
        errors = count_errors(said, read)
        assert errors.credit == len(said) - edit_distance(said, read)
        assert errors.insertions - errors.deletions == len(read) - len(said)


def test_accuracy_is_the_mean_over_folds_and_may_be_negative():
    assert estimate([1, 1, -2], [2, 6, 2], [0, 0, 1], ["a", "b", "c"]).value == pytest.approx((25 - 100) / 2)


@pytest.mark.parametrize("speakers", [2, 3, 4, 5, 10, 24])
def test_intervals_cover_the_truth_when_speakers_differ(speakers):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(speakers), 12)
    samples = [rng.binomial(4, rng.beta(7, 3, speakers)[groups]) for _ in range(400)]
    found = [estimate(credit, [4] * len(groups), groups % 2, groups) for credit in samples]
    assert 0.9 <= np.mean([low <= 70 <= high for _, low, high in found]) <= 0.98


def test_a_few_groups_get_students_interval():
    expected = ttest_1samp([20, 25, 33], 0).confidence_interval()
    assert estimate([20, 25, 33], [100] * 3, [0] * 3, ["a", "b", "c"]) == pytest.approx((26, *expected))
    assert estimate([80, 99], [100] * 2, [0] * 2, ["a", "b"]).high == 100


def test_one_group_has_no_interval():
    value, low, high = estimate([1, 0], [1, 1], [0, 1], ["a", "a"])
    assert value == 50 and np.isnan([low, high]).all()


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
    assert better.gain_over(worse) == pytest.approx((10, 10, 10))
    assert worse.gain_over(better) == pytest.approx((-10, -10, -10))
    missing = Missing("needs depth")
    assert better.gain_over(missing) == missing == missing.gain_over(better)
    with pytest.raises(ChavfError, match="same utterances"):
        better.gain_over(result(wrong[:8], speakers[:8]))


def test_a_tie_between_settings_goes_to_the_middle_one():
    assert best_of([0, 10, 20, 30, 40], np.array([1, 5, 5, 5, 2])) == 20
