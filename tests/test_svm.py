import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from chavf_lib.corpora.simulator import PHRASES, Take
from chavf_lib.errors import ChavfError
from chavf_lib.features import mean_normalise
from chavf_lib.recognition import RECIPES, Svm, pool


def noisy_tracks(count=120, classes=3):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    means = rng.normal(size=(classes, 5))[labels] + rng.normal(size=(count, 5))
    return [mean + rng.normal(size=(rng.integers(4, 20), 5)) for mean in means], list(map(str, labels))


@pytest.mark.parametrize("frames", [1, 2, 7, 12])
@pytest.mark.parametrize("segments", [1, 3, 5])
def test_pooling_averages_equal_stretches_of_time(frames, segments):
    track = np.random.default_rng(0).integers(0, 256, (frames, 4), np.uint8)
    expected = np.repeat(track, segments, axis=0).reshape(segments, frames, 4).mean(axis=1)
    np.testing.assert_allclose(pool(track, segments), expected.ravel())


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_the_svm_agrees_with_sklearns_polynomial_kernel(classes):
    tracks, labels = noisy_tracks(classes=classes)
    ours, pools = Svm(2).fit(tracks[:60], labels[:60]), [pool(track, 2) for track in tracks]
    theirs = make_pipeline(StandardScaler(), SVC(C=10, kernel="poly", degree=2, coef0=1, gamma="auto"))
    expected = theirs.fit(pools[:60], labels[:60]).predict(pools[60:])
    assert [ours.recognise(track)[0] for track in tracks[60:]] == expected.tolist()


def test_mean_normalised_features_pool_to_nothing():
    video = Take(0, PHRASES[0]).mouth().gray
    normalised, raw = (RECIPES[name].branches[0].feature(video) for name in ("chavf", "chavf-svm"))
    assert np.abs(pool(normalised)).max() < 1e-4 and np.abs(pool(raw)).max() > 100


def test_the_rounding_that_they_leave_is_not_scaled_up_into_noise():
    tracks, labels = noisy_tracks()
    padded = [np.hstack([track, mean_normalise(100 * track), np.ones_like(track)]) for track in tracks]
    svm = Svm().fit(padded, labels)
    assert svm.vectors_[:, :5].all() and not svm.vectors_[:, 5:].any()


def test_one_class_is_refused():
    with pytest.raises(ChavfError, match="two classes"):
        Svm().fit(noisy_tracks(3)[0], ["a"] * 3)
