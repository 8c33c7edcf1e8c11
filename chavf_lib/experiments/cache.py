"""The one cache, and running what is missing from it in parallel."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Generic, TypeVar

import cloudpickle
import cv2
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.cluster import connected, scheduler
from chavf_lib.locations import cache_folder, replacing

T = TypeVar("T")

# joblib replaces a worker that has grown by 300 MB, as one that holds a fold does. No task is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)


@dataclass(frozen=True)
class Stage(Generic[T]):
    """A computation, and the file that keeps its result. Two runs may share the cache: files appear whole."""

    path: Path
    compute: Callable[[], T]

    def result(self) -> T:
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), self.path.open("rb") as file:
            return pickle.load(file)
        value = self.compute()
        with replacing(self.path) as draft, draft.open("wb") as output:
            cloudpickle.dump(value, output)  # which can hold a function from a notebook
        return value


def stage(kind: str, key: str, compute: Callable[[], T]) -> Stage[T]:
    """`key` must be the fingerprint of everything that the result depends on, the code included."""
    return Stage(cache_folder() / kind / key[:2] / f"{key}.pickle", compute)


def compute(stages: Sequence[Stage[T]], jobs: int | None, title: str) -> None:
    """Put the missing results into the cache, in up to `jobs` processes (None: one for each core).

    If `$CHAVF_SCHEDULER` names a dask scheduler, all its workers are used instead.
    """
    missing = [item for item in {item.path: item for item in stages}.values() if not item.path.exists()]
    if not missing:
        return
    if address := scheduler():
        with connected(address) as check:
            _run_all(partial(_run_on_cluster, check), missing, title, n_jobs=-1, pre_dispatch="all")
        return
    try:
        _run_all(_run, missing, title, n_jobs=(jobs or -1) if len(missing) > 1 else 1)
    except BrokenExecutor as error:
        raise ChavfError("a worker process failed, perhaps for lack of memory: try --jobs 1") from error


def results(stages: Sequence[Stage[T]], jobs: int | None, title: str) -> list[T]:
    compute(stages, jobs, title)
    with _one_thread():  # a damaged file is made again here
        return [item.result() for item in stages]


def _run_all(run: Callable[[Stage[T]], None], stages: list[Stage[T]], title: str, **options: object) -> None:
    done = joblib.Parallel(return_as="generator_unordered", **options)(map(joblib.delayed(run), stages))
    for _ in tqdm(done, title, len(stages), leave=False, mininterval=0.5):
        pass


def _run_on_cluster(check: Callable[[], None], item: Stage[T]) -> None:
    check()
    # For good, or a task that ends would raise the limits under the worker's other threads.
    _thread_pools().limit(limits=1)
    cv2.setNumThreads(1)
    _run(item)


def _run(item: Stage[T]) -> None:
    if (folder := item.path.parents[2]) != cache_folder():  # a worker that started before the cache was moved
        os.environ["CHAVF_CACHE"] = str(folder)
    with _one_thread():
        item.result()


@contextmanager
def _one_thread() -> Iterator[None]:
    """So that sums are made in the same order, and results agree, whatever `jobs` is."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _thread_pools().limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(threads)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
