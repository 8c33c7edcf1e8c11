"""Time our ICP against Open3D's on one thread: python benchmarks/icp.py [--speaker N]

Both get the same clouds, normals and starting poses: those of a simulated take in which the head moves
by 10 degrees and 20 mm. Preparing the clouds is shared, and not timed.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import open3d

from chavf_lib.corpora.simulator import RATE, Take
from chavf_lib.mouth.depth import Alignment, Fit, align_face, fit_pose, move, open3d_fit


def measure(fit: Callable[..., Fit], found: Alignment, truth: np.ndarray) -> tuple[float, np.ndarray]:
    """The best of five rounds in seconds a frame, and each frame's error at the mouth centre in mm."""
    jobs = list(zip(found.clouds[1:], found.poses[:-1], strict=True))
    best = np.inf
    for _ in range(5):
        began = time.perf_counter()
        fits = [fit(cloud, found.surface, start=start) for cloud, start in jobs]
        best = min(best, time.perf_counter() - began)
    moved = np.array([move(centre, one.pose) for centre, one in zip(truth[1:], fits, strict=True)])
    return best / len(jobs), np.linalg.norm(moved - truth[found.reference], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speaker", type=int, default=0)
    take = Take(parser.parse_args().speaker, ("nine", "four"))
    open3d.utility.set_max_threads(1)
    shots = [take.shot(index, motion=4) for index in range(len(take))]
    found = align_face(
        [(index / RATE, shot.gray, shot.depth) for index, shot in enumerate(shots)], take.camera
    )
    truth = np.array([shot.mouth_centre for shot in shots])
    print(f"{len(shots)} frames of about {len(found.clouds[0])} points")
    times = []
    for name, fit in ("chavf", fit_pose), ("Open3D", open3d_fit):
        seconds, errors = measure(fit, found, truth)
        times.append(seconds)
        print(
            f"{name:7}{1000 * seconds:7.2f} ms a frame; error {errors.mean():.2f} mm, max {errors.max():.2f}"
        )
    print(f"ratio  {times[1] / times[0]:7.1f}")


if __name__ == "__main__":
    main()
