"""Augmented copies of training clips, and new clips at a model's rate."""

from dataclasses import replace

import numpy as np
import pytest

from chavf_lib.experiments import Experiment
from chavf_lib.mouth import Mouth
from chavf_lib.recognition.augmentation import augment
from chavf_lib.recognition.model import resample_smoothly
from chavf_lib.recognition.validation import held_out


@pytest.fixture(scope="module")
def clips(small_corpus):
    return Experiment(small_corpus(speakers=1, items=6), "smoke", jobs=1).prepared.clips


def test_an_augmented_copy_is_the_same_movement_with_less_detail(clips):
    clip, copy = clips[0], replace(clips[0], augmented=True)
    mouth, changed = clip.mouth(), copy.mouth()
    kept = np.searchsorted(mouth.times, changed.times)
    assert 0.6 < len(kept) / len(mouth.times) < 0.95 and changed.times[-1] == mouth.times[-1]
    assert 0.5 < np.std(changed.gray - mouth.gray[kept].astype(int)) < 8
    assert np.array_equal(changed.gray, augment(mouth).gray)
    assert np.array_equal(copy.cepstra(), clip.cepstra())


def test_a_copy_is_held_out_with_its_clip(clips):
    aside = held_out(clips)
    assert held_out([*clips, *(replace(clip, augmented=True) for clip in clips)]) == aside * 2 and any(aside)


def test_a_curve_keeps_more_of_a_movement_than_lines_do():
    def opening(times):
        return np.rint(128 + 127 * np.sin(2 * np.pi * 4 * times)).astype(np.uint8)[:, None, None]

    mouth = Mouth(opening(times := np.arange(31) / 30), times)
    truth = opening(np.arange(26) / 25).astype(int)
    assert np.std(resample_smoothly(mouth, 25).gray - truth) < 0.5 * np.std(mouth.at_rate(25).gray - truth)
    assert resample_smoothly(mouth, 30) is mouth
