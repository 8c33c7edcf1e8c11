"""Timing rivals side by side, on one thread."""

import time
from collections.abc import Callable

import cv2
from threadpoolctl import threadpool_limits


def race(title: str, rivals: dict[str, Callable[[], object]], frames: int, rounds: int = 5) -> None:
    """Print each rival's best time a frame, and its ratio to the first's. Rounds are interleaved."""
    best = dict.fromkeys(rivals, float("inf"))
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for _ in range(rounds):
            for name, run in rivals.items():
                run()  # so that no rival finds the processor's caches as another left them
                began = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - began)
    print(title)
    for name, seconds in best.items():
        print(
            f"  {name:44}{1e6 * seconds / frames:10.2f} us a frame{seconds / next(iter(best.values())):8.1f}x"
        )
