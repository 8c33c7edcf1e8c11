"""Worn copies of training clips, and new clips at a model's rate."""

import numpy as np
import pytest

from chavf_lib.experiments import Experiment
from chavf_lib.experiments.folds import held_out
from chavf_lib.experiments.wear import steadied, worn
from chavf_lib.mouth import Mouth


@pytest.fixture(scope="module")
def clips(small_corpus):
    return Experiment(small_corpus(speakers=1, items=6), "smoke", jobs=1).prepared.clips


def test_a_worn_copy_is_the_same_movement_with_less_detail(clips):
    clip, copy = clips[0], worn(clips[0])
    mouth, wear = clip.mouth(), copy.mouth()
    kept = np.searchsorted(mouth.times, wear.times)
    assert 0.6 < len(kept) / len(mouth.times) < 0.95 and wear.times[-1] == mouth.times[-1]
    assert 0.5 < np.std(wear.gray - mouth.gray[kept].astype(int)) < 8
    assert np.array_equal(wear.gray, copy.utterance.recording.mouth().gray)
    assert np.array_equal(copy.cepstra(), clip.cepstra())


def test_a_copy_is_held_out_with_its_clip(clips):
    aside = held_out([clip.utterance for clip in clips])
    assert held_out([clip.utterance for clip in [*clips, *map(worn, clips)]]) == aside * 2 and any(aside)


def test_a_curve_keeps_more_of_a_movement_than_lines_do():
    def opening(times):
        return np.rint(128 + 127 * np.sin(2 * np.pi * 4 * times)).astype(np.uint8)[:, None, None]

    mouth = Mouth(opening(times := np.arange(31) / 30), times)
    truth = opening(np.arange(26) / 25).astype(int)
    assert np.std(steadied(mouth, 25).gray - truth) < 0.5 * np.std(mouth.at_rate(25).gray - truth)
    assert steadied(mouth, 30) is mouth
