"""Computing, in parallel, the stages that are missing from the cache."""

import gc
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cv2
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from chavf_lib.cache import storage
from chavf_lib.cache.cluster import connected, scheduler
from chavf_lib.cache.code import settled_code
from chavf_lib.cache.stages import Stage
from chavf_lib.errors import ChavfError
from chavf_lib.locations import cache_folder

T = TypeVar("T")
_ONE_BY_ONE = {"return_as": "generator_unordered", "batch_size": 1}  # quick tasks may come before slow ones

# joblib replaces a worker that has grown by 300 MB, as one that holds a fold does. No task is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)


class _Task(NamedTuple):
    stage: Stage[Any]
    after: list[Path]
    height: int  # of the longest chain of tasks that must come first


def results(stages: Sequence[Stage[T]], jobs: int | None, title: str) -> list[T]:
    """Give the result of each stage, and then keep the cache to its size limit.

    Parameters
    ----------
    stages, jobs, title
        As for `compute`. A stage that cannot be kept in the cache is run in this process, so that a user's
        code sees the files, variables and environment that it was called with.
    """
    storage.limit()  # a mistyped limit is refused before any work is done
    with settled_code():
        grown = compute(stages, jobs, title)
        with _one_thread():
            unkept = any(item.path is None for item in stages)
            found = [item.result() for item in tqdm(stages, title, leave=False, disable=not unkept)]
    if grown or unkept:
        storage.keep_to_limit()
    return found


def compute(stages: Sequence[Stage[Any]], jobs: int | None, title: str) -> bool:
    """Put the missing results into the cache, and tell whether there were any.

    Parameters
    ----------
    stages : sequence of Stage
    jobs : int or None
        The most processes to use; None gives one for each core. If `$CHAVF_SCHEDULER` names a dask
        scheduler, all its workers are used instead.
    title : str
        Of the progress bar.
    """
    tasks: dict[Path, _Task] = {}
    with settled_code():
        if not _add_missing(stages, tasks):
            return False
        tasks = dict(sorted(tasks.items(), key=lambda item: item[1].height))
        if address := scheduler():
            with connected(address, {task.stage.code for task in tasks.values()}) as check:
                workers = joblib.Parallel(-1, pre_dispatch="all", **_ONE_BY_ONE)
                _run_all(partial(_run_on_cluster, check), tasks, title, workers, workers)
            return True
        # joblib keeps its workers from call to call only while these arguments compare equal.
        workers = joblib.Parallel(
            jobs or -1, initializer=_start_worker, initargs=(Path.cwd(),), **_ONE_BY_ONE
        )
        try:
            _run_all(_run, tasks, title, workers, joblib.Parallel(1, **_ONE_BY_ONE))
        except BrokenExecutor as error:
            raise ChavfError("a worker process failed, perhaps for lack of memory: try --jobs 1") from error
    return True


def _add_missing(stages: Iterable[Stage[Any]], tasks: dict[Path, _Task]) -> list[Path]:
    """Add the stages that are not in the cache, with what they need, and give their paths."""
    missing = []
    for item in stages:
        if (path := item.path) is None:
            missing += _add_missing(item.needs(), tasks)
        elif path in tasks or not path.exists():
            if path not in tasks:
                after = _add_missing(item.needs(), tasks)
                tasks[path] = _Task(item, after, 1 + max((tasks[one].height for one in after), default=0))
            missing.append(path)
    return missing


def _run_all(
    run: Callable[..., Path | None],
    tasks: dict[Path, _Task],
    title: str,
    workers: joblib.Parallel,
    alone: joblib.Parallel,
) -> None:
    """Hand out all the tasks in order. One whose turn comes too soon is left for the next round.

    So a core that has no fold left to label begins to train, and five folds keep two cores busy.
    """
    with tqdm(desc=title, total=len(tasks), leave=False, mininterval=0.5) as progress:
        while count := len(tasks):
            calls = [(t.stage, path, [p for p in t.after if p in tasks]) for path, t in tasks.items()]
            ready = [call for call in calls if not call[2]]
            pool, calls = (workers, calls) if len(ready) > 1 else (alone, ready)
            for done in filter(None, pool(starmap(joblib.delayed(run), calls))):
                del tasks[done]
                progress.update()
            if len(tasks) == count:  # the workers have other code than this process, which must do the rest
                if pool is alone:
                    raise ChavfError("the library's code changed during the run: start it again")
                workers = alone


def _start_worker(folder: Path) -> None:
    os.chdir(folder)  # so that a relative path means the same file here
    gc.set_threshold(100_000)  # or the garbage collector would slow the imports by a third


def _run_on_cluster(check: Callable[[], None], *task: Any) -> Path | None:
    check()
    # These limits stay, or a task that ends would raise them under the worker's other threads.
    _thread_pools().limit(limits=1)
    cv2.setNumThreads(1)
    return _run(*task)


def _run(item: Stage[Any], path: Path, after: list[Path]) -> Path | None:
    """Compute a stage and give its path; or None, if it is too soon or this process has other code."""
    if (folder := path.parents[2]) != cache_folder():  # a worker that started before the cache was moved
        os.environ["CHAVF_CACHE"] = str(folder)
    if item.path != path or not all(one.exists() for one in after):
        return None
    with settled_code(look=False), _one_thread():
        item.result()
    return path


@contextmanager
def _one_thread() -> Iterator[None]:
    """With one thread, sums are always made in the same order, so results do not depend on `jobs`."""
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
