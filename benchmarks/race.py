"""Timing rivals side by side, on one thread."""

import argparse
import os
import time
from collections.abc import Callable

import cv2
from threadpoolctl import threadpool_limits

ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def race(title: str, rivals: dict[str, Callable[[], object]], frames: int, rounds: int = 5) -> None:
    """`report` each rival's best time. Rounds are interleaved."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, run in rivals.items():
            best[name] = min(best[name], timed(run, warm=True)[0])
    report(title, best, frames)


def timed(run: Callable[[], object], warm: bool = False) -> tuple[float, object]:
    """The seconds that a call takes on one thread, and its result."""
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        if warm:
            run()  # so that no rival finds the processor's caches as something else left them
        began = time.perf_counter()
        result = run()
        return time.perf_counter() - began, result


def report(title: str, seconds: dict[str, float], frames: int) -> None:
    """Print each rival's time, and its ratio to the first's."""
    print(title)
    for name, own in seconds.items():
        ratio = own / next(iter(seconds.values()))
        print(f"  {name:44}{own:9.3f} s{1e6 * own / frames:10.2f} us a frame{ratio:8.1f}x", flush=True)


def options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--root", help="GRID's folder (default: $CHAVF_DATA/grid)")
    parser.add_argument("--frames", type=int, nargs="+", default=[30_000, 300_000], help="sizes to run")
    return parser.parse_args()
