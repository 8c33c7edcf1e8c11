"""The cache never gives a stale or damaged result, keeps to its limit, and is private."""

import errno
import multiprocessing
import os
import shutil
import stat
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path

import cv2
import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

import chavf_lib
from chavf_lib.cache import Stage, fingerprint, is_ours, results, storage
from chavf_lib.cache.code import code_fingerprint, settled_code
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.corpora.simulator import Take
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments import RECIPES, Branch, Experiment, Recipe, clips, labelled_frames
from chavf_lib.features import cosine, dct, dynamic_dct, lbp_top, zigzag
from chavf_lib.hmm import training
from chavf_lib.recognition import WordHmms
from chavf_lib.reduction import LDA, MutualInfoSelector

GRAY = RECIPES["dct-lda"].on("gray")


def stamps(folder):
    return {path: path.stat().st_ino for path in folder.rglob("*.pickle")}


def kinds_made(folder, before):
    return sorted({path.parts[-3] for path, _ in stamps(folder).items() - before.items()})


def cheap(count):
    return Stage("numbers", zigzag, (50, 50, count), ("features",))


@pytest.fixture
def experiment(small_corpus):
    """Its two folds keep two workers busy."""
    small = Experiment(small_corpus(speakers=2, items=2), "smoke")
    return Experiment(small.corpus, replace(small.profile, first_fold_only=False), jobs=2)


def means(experiment, recipe):
    """The means of the HMMs that `evaluate` tests, wherever they were trained."""
    experiment.evaluate([recipe])
    return experiment.train(recipe, experiment.folds[0].train).recogniser_.hmms_.means


def test_a_file_counts_by_its_content_and_not_its_name(tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    a.write_bytes(b"same")
    b.write_bytes(b"same")
    assert fingerprint(a) == fingerprint(b)
    b.write_bytes(b"sane")
    assert fingerprint(a) != fingerprint(b)


def test_a_clips_files_are_hashed_only_once():
    source = clips.Source(FaceVideo(Path("gone.mp4")), "its fingerprint")
    assert fingerprint(source) != fingerprint(replace(source, cache_key="another"))


def test_values_that_look_alike_differ():
    zeros, rows = np.zeros(4, np.int32), np.random.default_rng(0).random((2, 9, 4))
    values = [1, 1.0, True, "1", None, [1, [2]], [[1], 2], ["ab", "c"], ["a", "bc"], {1: 2}, {2: 1}]
    values += [zeros, zeros.reshape(2, 2), zeros.view(np.float32), zeros + 1, LDA(1), LDA(2)]
    values += [dct, lbp_top, partial(dct, count=8), partial(dct, count=9), partial(dct, 8)]
    values += [LDA(1).fit(table, np.arange(9) % 2).transform for table in rows]
    values += [eval(f"lambda v, k={k}: v {sign} k", vars(cosine)) for k in (1, 2) for sign in "+-"]
    assert len(set(map(fingerprint, values))) == len(values)


def test_code_from_outside_the_library_has_no_fingerprint():
    class Mine(LDA):
        pass

    foreign = [wraps(dct)(lambda video: -dct(video)), partial(dct, count=np.load), Mine(), PCA(), np.abs]
    assert not any(map(is_ours, foreign)) and all(map(is_ours, RECIPES.values()))


class Slotted:
    __slots__ = ("step",)

    def __call__(self, video):
        return video[:, :: self.step].mean(axis=2)


@pytest.mark.parametrize("source", ["file", "environment", "attribute", "slots"])
def test_a_users_feature_is_run_every_time(source, experiment, tmp_path, monkeypatch, new_cache):
    def attribute(video):
        return video[:, :: attribute.step].mean(axis=2)

    feature = {
        "file": lambda video: video[:, :: np.load(tmp_path / "step.npy").item()].mean(axis=2),
        "environment": lambda video: video[:, :: int(os.environ["STEP"])].mean(axis=2),
        "attribute": attribute,
        "slots": (slotted := Slotted()),
    }[source]
    folder, found = new_cache(), []
    for step in 5, 10, 5:
        np.save(tmp_path / "step.npy", step)
        monkeypatch.setenv("STEP", str(step))
        attribute.step = slotted.step = step
        before = stamps(folder)
        [result] = experiment.evaluate([Recipe("mine", [Branch(feature)], modality="gray")])
        found.append((result.dimension, kinds_made(folder, before)))
    assert found[0][0] == 10 and found[1:] == [(5, ["outputs", "readers", "tests"]), (10, [])]


def test_a_users_estimator_is_fitted_every_time(experiment, monkeypatch, new_cache):
    class First(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            self.count_ = int(os.environ["COUNT"])
            return self

        def transform(self, X):
            return X[:, : self.count_]

    folder, inside = new_cache(), FunctionTransformer(lambda X: X[:, : int(os.environ["COUNT"])])
    recipes = [
        Recipe("", [Branch(dynamic_dct, [LDA(9), step])], modality="gray") for step in (First(), inside)
    ]
    for count in 3, 4:
        monkeypatch.setenv("COUNT", str(count))
        assert [result.dimension for result in experiment.evaluate(recipes)] == [count, count]
    assert not {"readers", "tests"} & {*kinds_made(folder, {})}
    assert len(list(folder.glob("steps/*/*"))) == 2  # our LDA before it is still kept, for each fold


def test_a_users_kind_of_recording_is_read_again(small_corpus, monkeypatch):
    @dataclass(frozen=True)
    class Dimmed(Take):
        def mouth(self):
            return replace(mouth := super().mouth(), gray=mouth.gray // int(os.environ["DIMMING"]))

    corpus = small_corpus(speakers=1, items=1)
    corpus = replace(corpus, utterances=[replace(corpus.utterances[0], recording=Dimmed(0, ("oh",)))])
    for dimming in 2, 9:
        monkeypatch.setenv("DIMMING", str(dimming))
        brightest = Experiment(corpus, jobs=1).prepared.clips[0].mouth().gray.max()
        assert brightest == Take(0, ("oh",)).mouth().gray.max() // dimming


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (training, "VARIANCE_FLOOR", 5.0),
        (WordHmms, "observe", lambda self, track: np.repeat(track, 2, axis=0)),
    ],
    ids=["constant", "method"],
)
def test_a_change_to_the_library_is_obeyed_and_spoils_no_clean_run(owner, name, value, experiment, new_cache):
    new_cache()
    clean = means(experiment, GRAY)
    folder = new_cache()
    experiment.prepared.clips[0].mouth()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, value)
        assert not np.array_equal(means(experiment, GRAY), clean)
    mouths = stamps(folder / "mouths")
    assert np.array_equal(means(experiment, GRAY), clean) and stamps(folder / "mouths") == mouths


KERNEL = """
import sys
from pathlib import Path
from chavf_lib.hmm import training
path = Path(training.__file__)
path.write_text(path.read_text().replace(*sys.argv[1:]))
from chavf_lib.cache.code import code_fingerprint
print(code_fingerprint(("hmm",)))
"""


def test_an_edit_under_a_running_kernel_counts_only_once_it_is_imported(tmp_path):
    shutil.copytree(
        Path(chavf_lib.__file__).parent, tmp_path / "chavf_lib", ignore=lambda *_: ["__pycache__"]
    )
    edit = [sys.executable, "-B", "-c", KERNEL, "np.maximum(counts", "np.minimum(counts"]
    during, after = (subprocess.check_output(edit, cwd=tmp_path, text=True).strip() for _ in range(2))
    with settled_code():
        assert during == code_fingerprint(("hmm",)) != after


def test_cold_runs_agree_whatever_the_jobs(small_corpus, new_cache):
    runs = []
    for jobs in (1, 2):
        folder, experiment = new_cache(), Experiment(small_corpus(items=2), "smoke", jobs=jobs)
        found = experiment.evaluate(["dct-lda", "chavf"])
        files = {path.relative_to(folder) for path in stamps(folder)}
        hmms = [experiment.train(r.recipe, experiment.folds[0].train).recogniser_.hmms_ for r in found]
        assert len(stamps(folder)) == len(files)  # so these are the HMMs that the workers trained
        runs.append([files, [(r.trials, r.accuracy) for r in found], [h.means.tobytes() for h in hmms]])
    assert runs[0] == runs[1]


def test_workers_do_the_work_and_follow_the_cache_when_it_moves(experiment, new_cache, monkeypatch):
    write = storage.write
    for _ in range(2):
        folder, here = new_cache(), []
        with monkeypatch.context() as patch:
            patch.setattr(
                storage, "write", lambda path, value, here=here: (here.append(path), write(path, value))
            )
            Experiment(experiment.corpus, experiment.profile, jobs=2).evaluate([GRAY])
        assert len(list(folder.glob("tests/*/*"))) == 2 and len(here) < len(stamps(folder)) / 2


def test_workers_are_started_once(new_cache):
    new_cache()
    started = []
    for first in 1, 3:
        results([cheap(first), cheap(first + 1)], 2, "")
        started.append({child.pid for child in multiprocessing.active_children()})
    assert started[0] == started[1] and started[0]


def test_an_interrupted_run_goes_on_where_it_stopped(small_corpus, new_cache, monkeypatch):
    def interrupt(path, value):
        if path.parts[-3] == "readers":
            raise KeyboardInterrupt
        write(path, value)

    def run():
        return Experiment(small_corpus(items=2), "smoke", jobs=1).evaluate(["dct-lda"])[0].trials

    expected, folder, write = run(), new_cache(), storage.write
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "write", interrupt)
        run()
    kept = stamps(folder)
    assert run() == expected and kinds_made(folder, kept) == ["features", "readers", "tests"]


def test_damage_anywhere_in_an_entry_makes_it_again(new_cache):
    new_cache()
    [expected, _], item = results([cheap(9), cheap(8)], 1, ""), cheap(9)
    whole = item.path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(0, len(whole), 7)]
    for content in [*flipped, b"", whole[:3], whole[:-1], whole + b"\0", cheap(8).path.read_bytes()]:
        item.path.write_bytes(content)
        assert np.array_equal(item.result(), expected) and item.path.read_bytes() == whole


@pytest.mark.parametrize("chained", [False, True])
@pytest.mark.parametrize("failure", [MemoryError(), OSError(errno.ENOMEM, "no memory")])
def test_running_out_of_memory_rejects_no_clip(failure, chained, small_corpus, new_cache, monkeypatch):
    def fail(*_, **__):
        if chained or isinstance(failure, OSError):
            raise RecordingError("it cannot be read") from failure
        raise failure

    new_cache()
    corpus = small_corpus(speakers=1, items=2)
    with monkeypatch.context() as patch, pytest.raises(ChavfError, match=r"sim000/01: .* out of memory"):
        patch.setattr(np.random, "default_rng", fail)  # which the simulator calls
        clips.prepare(corpus, jobs=1)
    assert not clips.prepare(corpus, jobs=1).rejected


def test_opencv_running_out_of_memory_is_recognised():
    with pytest.raises(cv2.error) as caught:
        cv2.resize(np.zeros((2, 2, 4)), (2**24, 2**24))
    with pytest.raises(ChavfError, match="out of memory"):
        clips._check_own_fault("clip", caught.value)


def test_a_stage_in_the_cache_needs_nothing_and_a_missing_one_gets_its_needs(new_cache):
    new_cache()
    results([replace(cheap(1), needs=lambda: [cheap(2), cheap(3)])], 2, "")
    assert cheap(2).path.exists() and cheap(3).path.exists()
    assert len(results([replace(cheap(1), needs=pytest.fail)], 1, "")[0]) == 1


class Fatal(int):
    def __reduce__(self):
        return os._exit, (1,)


def test_a_worker_that_dies_gets_a_message(new_cache):
    new_cache()
    with pytest.raises(ChavfError, match="lack of memory"):
        results([cheap(Fatal(1)), cheap(Fatal(2))], 2, "")


def test_an_entry_that_windows_will_not_replace_or_remove_is_left(new_cache, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "The file is being used by another process")

    def unlink(path, missing_ok=False):
        return refuse() if path == item.path else os.remove(path)  # noqa: PTH107

    folder, item = new_cache(), cheap(5)
    expected = item.result()
    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(Path, "unlink", unlink)
    storage.write(item.path, expected)
    assert storage.shrink(0) == 0 and [path for path in folder.rglob("*") if path.is_file()] == [item.path]
    with pytest.raises(PermissionError):
        cheap(6).result()


def test_a_full_disk_leaves_no_file_and_names_the_place(new_cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder, item = new_cache(), cheap(5)
    monkeypatch.setattr(storage, "_checksum", full)
    with pytest.raises(OSError, match="No space") as caught:
        item.result()
    assert caught.value.filename == str(item.path) and not any(path.is_file() for path in folder.rglob("*"))


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions")
def test_only_the_owner_can_read_the_cache(new_cache, monkeypatch):
    monkeypatch.setenv("CHAVF_CACHE", str(folder := new_cache() / "chavf"))
    cheap(5).result()
    assert {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]} == {0o700, 0o600}


def test_past_the_limit_the_longest_unused_entries_go(new_cache, monkeypatch):
    new_cache()
    stages = list(map(cheap, range(500, 505)))
    for age, item in enumerate(stages[:4]):
        item.result()
        os.utime(item.path, (age, age))
    monkeypatch.setenv("CHAVF_CACHE_LIMIT", str(3.5 * stages[0].path.stat().st_size / 1e9))
    results([stages[0], stages[4]], 1, "")
    assert [item.path.exists() for item in stages] == [True, False, False, True, True]
    monkeypatch.setenv("CHAVF_CACHE_LIMIT", "lots")
    with pytest.raises(ChavfError, match="number of gigabytes"):
        results(stages, 1, "")


def test_a_run_larger_than_the_limit_gives_the_same_scores(experiment, new_cache, monkeypatch):
    recipes = [GRAY, Recipe("mine", [Branch(lambda video: dct(video))], modality="gray")]
    expected = [result.trials for result in experiment.evaluate(recipes)]
    monkeypatch.setenv("CHAVF_CACHE_LIMIT", "0")
    folder, fresh = new_cache(), Experiment(experiment.corpus, experiment.profile, jobs=1)
    assert [result.trials for result in fresh.evaluate(recipes)] == expected and not stamps(folder)


def test_info_and_clear_touch_only_entries(chavf, new_cache):
    folder = new_cache()
    results([cheap(5), cheap(6)], 1, "")
    (mine := cheap(5).path.with_name("thesis.pickle")).write_text("three years")
    assert chavf("cache info")[1].startswith(f"{folder}\n2 entries, 0.0 MB of at most 10,000 MB\n  numbers")
    assert chavf("cache clear")[0] == 0 and list(stamps(folder)) == [mine]


@pytest.mark.parametrize("step", [LDA, MutualInfoSelector])
def test_one_fit_serves_every_size_of_a_sweep(step, small_corpus, new_cache):
    cache, experiment = new_cache(), Experiment(small_corpus(items=2), "smoke", jobs=1)
    recipes = [Recipe("", [Branch(dynamic_dct, [step(k=k)])], modality="gray") for k in (3, 8)]
    readers = [experiment.train(recipe, experiment.folds[0].train) for recipe in recipes]
    assert len(list(cache.glob("steps/*/*"))) == len(list(cache.glob("labels/*/*"))) == 1
    frames, states = labelled_frames(experiment, dynamic_dct, "gray")
    for reader, k in zip(readers, (3, 8), strict=True):
        with threadpool_limits(1):
            alone = step(k=k).fit_transform(frames, states)
        np.testing.assert_allclose(reader.front_end_.cascade.transform([frames]), alone, atol=1e-3)
