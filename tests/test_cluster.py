"""`--scheduler`, on a scheduler and worker processes that these tests start on loopback."""

import json
import os
import socket
import threading
import time

import pytest

from chavf_lib.cache import cluster, fingerprint
from chavf_lib.corpora.recordings.faces import FaceVideo
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import Experiment, clips

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def forget_the_scheduler(monkeypatch):
    monkeypatch.setenv("CHAVF_SCHEDULER", "")


def test_a_cluster_gives_the_same_scores_even_if_a_worker_is_killed(chavf, client, new_cache):
    line = "evaluate --recipe chavf --modality gray --json"
    new_cache()
    _, alone, _ = chavf(line)
    cache, workers = new_cache(), client.run(os.getpid)

    def kill_one_at_work():
        while len(list(cache.glob("clips/*/*.pickle"))) < 10:
            time.sleep(0.01)
        os.kill(next(iter(workers.values())), 9)

    killer = threading.Thread(target=kill_one_at_work, daemon=True)
    killer.start()
    status, shared, _ = chavf(f"{line} --scheduler {client.scheduler.address}")
    assert status == 0 and json.loads(shared) == json.loads(alone)
    assert not killer.is_alive() and client.run(os.getpid) != workers
    assert not list(cache.glob(".shared*"))


def test_the_work_is_done_by_the_workers(client, new_cache, monkeypatch, small_corpus):
    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    new_cache()
    monkeypatch.setenv("CHAVF_SCHEDULER", client.scheduler.address)
    client.wait_for_workers(2)
    before = tasks_done()
    assert len(Experiment(small_corpus(items=2), jobs=1).prepared.clips) == tasks_done() - before == 6


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs a path that each process sees apart")  # noqa: PTH112
def test_a_worker_that_cannot_see_the_cache_is_named_at_once(chavf, client, monkeypatch):
    monkeypatch.setenv("CHAVF_CACHE", "/proc/self/cwd/cache")  # the workers are in another folder
    status, out, [error] = chavf(f"evaluate --recipe dct-lda --scheduler {client.scheduler.address}")
    assert (status, out) == (1, "") and "worker tcp://127.0.0.1" in error and "$CHAVF_CACHE" in error


def test_a_worker_with_other_code_is_refused(client, monkeypatch):
    monkeypatch.setattr(cluster, "code_fingerprint", lambda _: "another")
    with (
        pytest.raises(ChavfError, match="another version"),
        cluster.connected(client.scheduler.address, [("hmm",)]),
    ):
        pass


def test_a_scheduler_that_does_not_answer_is_reported(chavf, new_cache, monkeypatch):
    new_cache()
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, [error] = chavf(f"evaluate --recipe dct-lda --scheduler 127.0.0.1:{deaf.getsockname()[1]}")
    assert status == 1 and "no dask scheduler answers" in error


def test_a_recording_that_a_worker_cannot_see_is_not_rejected(tmp_path):
    (path := tmp_path / "clip.mp4").write_text("as the first process saw it")
    source = clips.Source(FaceVideo(path), fingerprint(FaceVideo(path)))
    assert "cannot be read" in clips._survey_take({"clip": source})[0]
    path.unlink()
    with pytest.raises(ChavfError, match=r"a worker cannot open .*clip\.mp4"):
        clips._survey_take({"clip": source})
