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
    misfits = []
    for source in mouth.gray[kept], mouth.gray[kept, :, ::-1]:
        light = changed.gray.mean(axis=(0, 1)) / source.mean(axis=(0, 1))
        misfits.append(np.std(changed.gray - light * source))
    assert 0.5 < min(misfits) < 8
    assert np.array_equal(changed.gray, augment(mouth).gray)
    assert np.array_equal(copy.cepstra(), clip.cepstra())


def test_copies_are_lit_from_either_side_and_some_are_mirrored():
    mirrored, slopes = [], []
    for level in range(120, 150):
        video = np.full((4, 50, 50), level, np.uint8)
        video[:, 30:, :10] = 0
        image = augment(Mouth(video, np.arange(4) / 25)).gray[0]
        mirrored.append(image[40, 45] < image[40, 5] / 4)
        slopes.append(image[5, -1] / image[5, 0])
    assert 8 < sum(mirrored) < 22 and min(slopes) < 0.7 and max(slopes) > 1.4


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
