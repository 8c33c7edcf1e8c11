import errno
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial, wraps

import numpy as np
import pytest
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_info, threadpool_limits

from chavf_lib.errors import ChavfError
from chavf_lib.experiments import Branch, Experiment, Recipe, fingerprints, fitting, labelled_frames
from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.features import cosine, dct, dynamic_dct, lbp_top
from chavf_lib.locations import cache_folder
from chavf_lib.reduction import LDA, MutualInfoSelector

NOTEBOOK = """
import json, os
from dataclasses import replace
from pathlib import Path
from chavf_lib.corpora import load_corpus
from chavf_lib.experiments import Branch, Experiment, Recipe
from chavf_lib.reduction import LDA

CELL = '''
STEP = 5
def helper(video):
    return video[:, ::STEP].mean(axis=2)
def mine(video):
    Path(f"ran-in-{os.getpid()}").touch()
    return helper(video) - helper(video).mean(axis=0)
'''
corpus = load_corpus("simulated", simulated_speakers=2)
corpus = replace(corpus, utterances=corpus.utterances[:2] + corpus.utterances[12:14])
experiment = Experiment(corpus, replace(Experiment(corpus, "smoke").profile, first_fold_only=False), jobs=2)
experiment.evaluate(["chavf"])
files, runs = lambda: set(Path(os.environ["CHAVF_CACHE"]).rglob("*.pickle")), []
for old, new in [("", ""), ("STEP = 5", "STEP = 5  # rows"), ("= 5", "= 10"), ("=2", "=1"), (") - ", ") + ")]:
    before = files()
    exec(CELL.replace(old, new))
    chavf, row = experiment.evaluate(["chavf", Recipe("mine", [Branch(mine, [LDA(4)])], modality="gray")])
    made = sorted(path.parts[-3] for path in files() - before)
    runs.append([made, row.accuracy.value - chavf.accuracy.value, row.gain_over(chavf)])
print(json.dumps([os.getpid(), runs]))
"""


def defined(source, **names):
    """The `feature` of a notebook's cell."""
    exec(source, scope := {"__name__": "__main__", **names})
    return scope["feature"]


def stamps(folder):
    return {path: path.stat().st_ino for path in folder.rglob("*.pickle")}


def test_a_file_counts_by_its_content_and_not_its_name(tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    a.write_bytes(b"same")
    b.write_bytes(b"same")
    assert fingerprint(a) == fingerprint(b)
    b.write_bytes(b"sane")
    assert fingerprint(a) != fingerprint(b)


def test_values_that_look_alike_differ():
    zeros = np.zeros(4, np.int32)
    values = [1, 1.0, True, "1", None, [1, [2]], [[1], 2], ["ab", "c"], ["a", "bc"], {1: 2}, {2: 1}]
    values += [zeros, zeros.reshape(2, 2), zeros.view(np.float32), zeros + 1]
    assert len(set(map(fingerprint, values))) == len(values)


def test_wrappers_partials_and_closures_count_by_what_they_hold():
    def scaled(function, factor):
        return wraps(function)(lambda video: factor * function(video))

    def features():
        wrapped = [scaled(dct, 2), scaled(dct, 3), scaled(lbp_top, 2), wraps(dct)(lambda video: -dct(video))]
        return [dct, lbp_top, *wrapped, partial(dct, count=8), partial(dct, count=9), partial(dct, 8)]

    first, again = (list(map(fingerprint, features())) for _ in range(2))
    assert first == again and len(set(first)) == len(first)


def test_lambdas_of_one_library_module_differ():
    lambdas = [eval(f"lambda v, k={k}: v {sign} k", vars(cosine)) for k in (1, 2) for sign in "+-"]
    assert len(set(map(fingerprint, lambdas))) == 4


@pytest.mark.parametrize("source", ["feature = lambda v: pca.transform(v)", "feature = pca.transform"])
def test_a_fitted_estimator_counts_by_what_it_learnt(source):
    fits = [PCA(2).fit(np.random.default_rng(seed).random((9, 4))) for seed in (0, 0, 1)]
    first, same, other = (fingerprint(defined(source, pca=pca)) for pca in fits)
    assert first == same != other


def test_a_class_counts_by_its_private_constants_too():
    source = "class F:\n _GAIN = {}\n def __call__(self, v): return v * self._GAIN\nfeature = F()"
    first, same, other = (fingerprint(defined(source.format(gain))) for gain in (2, 2, 3))
    assert first == same != other


def test_a_global_that_is_only_named_like_an_attribute_does_not_count():
    source = "def feature(v): return v.mean() if v else feature(v)"
    assert fingerprint(defined(source, mean=1)) == fingerprint(defined(source, mean=2))


def test_an_edit_of_the_library_keeps_the_stages_before_it(monkeypatch):
    before = fingerprint(dct), fingerprint(fitting.reader_stage)
    with monkeypatch.context() as patch:
        patch.setitem(fingerprints._SOURCES, "chavf_lib.hmm.kernels", b"edited")
        patch.setattr(fingerprints, "_published", fingerprints._published.__wrapped__)
        assert fingerprint(dct) == before[0] and fingerprint(fitting.reader_stage) != before[1]


def test_editing_a_users_feature_recomputes_only_its_row(tmp_path, new_cache):
    new_cache()
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    pid, runs = json.loads(done.stdout)
    assert any(tmp_path.glob("ran-in-*")) and not (tmp_path / f"ran-in-{pid}").exists()
    row = ["cascades"] * 2 + ["features"] * 4 + ["readers"] * 2 + ["steps"] * 2 + ["tests"] * 2
    assert [made for made, _, _ in runs] == [row, [], row, row, row]
    for _, difference, (gain, low, high) in runs:
        assert gain == pytest.approx(difference) and low - 1e-9 <= gain <= high + 1e-9


def test_workers_run_a_users_module_as_it_is_after_a_reload(tmp_path, monkeypatch, new_cache):
    new_cache()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for gain in (2, 30):
        (tmp_path / "my_gains.py").write_text(f"def times(x): return {gain} * x")
        module = importlib.reload(importlib.import_module("my_gains"))
        calls = [partial(module.times, x) for x in range(4)]
        stages = [stage("own", fingerprint(call), call) for call in calls]
        assert results(stages, 2, "") == [gain * x for x in range(4)]


def test_workers_follow_the_cache_when_it_moves(new_cache):
    for _ in range(2):
        folder = new_cache()
        assert results([stage("where", key, cache_folder) for key in ("aa", "bb")], 2, "") == [folder] * 2


def test_cold_runs_agree_whatever_the_jobs(small_corpus, new_cache):
    runs = []
    for jobs in (1, 2):
        folder, experiment = new_cache(), Experiment(small_corpus(items=2), "smoke", jobs=jobs)
        found = experiment.evaluate(["dct-lda", "chavf"])
        files = {path.relative_to(folder) for path in stamps(folder)}
        hmms = [experiment.train(r.recipe, experiment.folds[0].train).hmms for r in found]
        assert len(stamps(folder)) == len(files)  # so these are the HMMs that the workers trained
        runs.append([files, [(r.trials, r.accuracy) for r in found], [h.means.tobytes() for h in hmms]])
    assert runs[0] == runs[1]


def test_an_interrupted_run_goes_on_where_it_stopped(small_corpus, new_cache, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def run():
        return Experiment(small_corpus(items=2), "smoke", jobs=1).evaluate(["dct-lda"])[0].trials

    expected, folder = run(), new_cache()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "_train_hmms", interrupt)
        run()
    kept = stamps(folder)
    assert run() == expected
    made = sorted(path.parts[-3] for path, _ in stamps(folder).items() - kept.items())
    assert made == ["features"] * 4 + ["readers", "tests"]  # gray and depth of the two test clips


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_made_again_on_one_thread(share, new_cache):
    def compute():
        threads.append({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})
        return np.arange(1000)

    folder, threads = new_cache(), []
    item = stage("numbers", "abc", compute)
    results([item], 1, "")
    whole = item.path.read_bytes()
    item.path.write_bytes(whole[: int(share * len(whole))])
    with threadpool_limits(2):
        np.testing.assert_array_equal(results([item, item], 1, ""), [np.arange(1000)] * 2)
    assert threads == [{1}, {1}] and item.path.read_bytes() == whole
    assert [path for path in folder.rglob("*") if path.is_file()] == [item.path]


@pytest.mark.parametrize(("chains", "jobs"), [(1, 2), (3, 1), (3, 2), (7, 2)])
def test_what_a_stage_needs_is_made_first_and_once(chains, jobs, tmp_path, new_cache):
    def link(chain, height):
        needs = [link(chain, height - 1)] if height else []

        def work():
            assert all(need.path.exists() for need in needs)
            tempfile.mkdtemp(prefix=f"ran-{chain}{height}-{os.getpid()}-", dir=tmp_path)
            time.sleep(0.3 if (chain, height) == (0, 0) else 0)  # so that the next link's turn comes too soon
            return chain + sum(need.result() for need in needs)

        return stage("tests", fingerprint(chain, height), work, lambda: needs)

    new_cache()
    ends = [link(chain, 2) for chain in range(chains)]
    assert results([*ends, ends[0]], jobs, "") == [*range(0, 3 * chains, 3), 0]
    _, names, processes, _ = zip(*(path.name.split("-") for path in tmp_path.glob("ran-*")), strict=True)
    assert sorted(names) == [f"{chain}{height}" for chain in range(chains) for height in range(3)]
    assert ({*processes} == {str(os.getpid())}) == (1 in (chains, jobs))  # a lone chain starts no worker


def test_a_stage_in_the_cache_needs_nothing(new_cache):
    new_cache()
    stage("tests", "ab", lambda: 1).result()
    assert results([stage("tests", "ab", pytest.fail, pytest.fail)], 1, "") == [1]


def test_a_worker_that_dies_gets_a_message(new_cache):
    new_cache()
    with pytest.raises(ChavfError, match="lack of memory"):
        results([stage("deaths", key, partial(os._exit, 1)) for key in ("aa", "bb")], 2, "")


def test_two_runs_that_make_one_file_at_once_leave_it_whole(new_cache):
    class Interrupted:
        def __reduce__(self):  # half way through the writing, another run writes and reads the same file
            seen.append(stage("numbers", "abc", lambda: [numbers, 7]).result())
            return int, (7,)

    folder, seen, numbers = new_cache(), [], list(range(100_000))
    item = stage("numbers", "abc", lambda: [numbers, Interrupted()])
    item.result()
    assert seen == [[numbers, 7]] == [item.result()]
    assert [path for path in folder.rglob("*") if path.is_file()] == [item.path]


def test_a_full_disk_leaves_no_file_and_names_the_place(new_cache):
    class Full:
        def __reduce__(self):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = new_cache()
    item = stage("numbers", "abc", lambda: [bytes(10**6), Full()])
    with pytest.raises(OSError, match="No space") as caught:
        item.result()
    assert caught.value.filename == str(item.path) and not any(path.is_file() for path in folder.rglob("*"))


@pytest.mark.parametrize("step", [LDA, MutualInfoSelector])
def test_one_fit_serves_every_size_of_a_sweep(step, small_corpus, new_cache):
    cache, experiment = new_cache(), Experiment(small_corpus(items=2), "smoke", jobs=1)
    recipes = [Recipe("", [Branch(dynamic_dct, [step(k=k)])], modality="gray") for k in (3, 8)]
    readers = [experiment.train(recipe, experiment.folds[0].train) for recipe in recipes]
    assert len(list(cache.glob("steps/*/*"))) == len(list(cache.glob("labels/*/*"))) == 1
    frames, states = labelled_frames(experiment, dynamic_dct, "gray")
    for reader, k in zip(readers, (3, 8), strict=True):
        alone = step(k=k).fit_transform(frames, states)
        np.testing.assert_allclose(reader.cascade.transform([frames]), alone, atol=1e-3)
