"""The one cache, and running what is missing from it in parallel."""

import gc
import os
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import cloudpickle
import cv2
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from chavf_lib.errors import ChavfError
from chavf_lib.experiments.cluster import connected, scheduler
from chavf_lib.locations import cache_folder, replacing

T = TypeVar("T")
Needs = Callable[[], Iterable["Stage[Any]"]]
_Runner = Callable[["Stage[Any]", list[Path]], Path | None]
_ONE_BY_ONE = {"return_as": "generator_unordered", "batch_size": 1}  # quick tasks may come before slow ones

# joblib replaces a worker that has grown by 300 MB, as one that holds a fold does. No task is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)


@dataclass(frozen=True)
class Stage(Generic[T]):
    """A computation, and the file that keeps its result. Two runs may share the cache: files appear whole.

    `needs` gives the long stages that it reads, so that other workers can compute those first.
    """

    path: Path
    compute: Callable[[], T]
    needs: Needs = tuple

    def result(self) -> T:
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), self.path.open("rb") as file:
            return pickle.load(file)
        value = self.compute()
        with replacing(self.path) as draft, draft.open("wb") as output:
            cloudpickle.dump(value, output)  # which can hold a function from a notebook
        return value


class _Task(NamedTuple):
    stage: Stage[Any]
    after: list[Path]
    height: int  # of the longest chain of tasks that must come first


def stage(kind: str, key: str, compute: Callable[[], T], needs: Needs = tuple) -> Stage[T]:
    """`key` must be the fingerprint of everything that the result depends on, the code included."""
    return Stage(cache_folder() / kind / key[:2] / f"{key}.pickle", compute, needs)


def compute(stages: Sequence[Stage[Any]], jobs: int | None, title: str) -> None:
    """Put the missing results into the cache, in up to `jobs` processes (None: one for each core).

    If `$CHAVF_SCHEDULER` names a dask scheduler, all its workers are used instead.
    """
    tasks: dict[Path, _Task] = {}
    if not _add_missing(stages, tasks):
        return
    tasks = dict(sorted(tasks.items(), key=lambda item: item[1].height))
    if address := scheduler():
        with connected(address) as check:
            workers = joblib.Parallel(-1, pre_dispatch="all", **_ONE_BY_ONE)
            _run_all(partial(_run_on_cluster, check), tasks, title, workers, workers)
        return
    # The garbage collector would slow a worker's imports by a third.
    workers = joblib.Parallel(jobs or -1, initializer=partial(gc.set_threshold, 100_000), **_ONE_BY_ONE)
    try:
        _run_all(_run, tasks, title, workers, joblib.Parallel(1, **_ONE_BY_ONE))
    except BrokenExecutor as error:
        raise ChavfError("a worker process failed, perhaps for lack of memory: try --jobs 1") from error


def results(stages: Sequence[Stage[T]], jobs: int | None, title: str) -> list[T]:
    compute(stages, jobs, title)
    with _one_thread():  # a damaged file is made again here
        return [item.result() for item in stages]


def _add_missing(stages: Iterable[Stage[Any]], tasks: dict[Path, _Task]) -> list[Path]:
    """Add those that are not in the cache, with what they need, and give their paths."""
    missing = [item for item in stages if item.path in tasks or not item.path.exists()]
    for item in missing:
        if item.path not in tasks:
            after = _add_missing(item.needs(), tasks)
            tasks[item.path] = _Task(item, after, 1 + max((tasks[path].height for path in after), default=0))
    return [item.path for item in missing]


def _run_all(
    run: _Runner, tasks: dict[Path, _Task], title: str, workers: joblib.Parallel, alone: joblib.Parallel
) -> None:
    """Hand out all the tasks in order. One whose turn comes too soon is left for the next round.

    So a core that has no fold left to label begins to train, and five folds keep two cores busy.
    """
    with tqdm(desc=title, total=len(tasks), leave=False, mininterval=0.5) as progress:
        while tasks:
            waiting = [
                (task.stage, [path for path in task.after if path in tasks]) for task in tasks.values()
            ]
            ready = [(item, after) for item, after in waiting if not after]
            pool, calls = (workers, waiting) if len(ready) > 1 else (alone, ready)
            for done in filter(None, pool(starmap(joblib.delayed(run), calls))):
                del tasks[done]
                progress.update()


def _run_on_cluster(check: Callable[[], None], item: Stage[Any], after: list[Path]) -> Path | None:
    check()
    # For good, or a task that ends would raise the limits under the worker's other threads.
    _thread_pools().limit(limits=1)
    cv2.setNumThreads(1)
    return _run(item, after)


def _run(item: Stage[Any], after: list[Path]) -> Path | None:
    if not all(path.exists() for path in after):
        return None
    if (folder := item.path.parents[2]) != cache_folder():  # a worker that started before the cache was moved
        os.environ["CHAVF_CACHE"] = str(folder)
    with _one_thread():
        item.result()
    return item.path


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
